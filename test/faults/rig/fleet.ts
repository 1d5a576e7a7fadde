import { randomUUID } from 'node:crypto';
import type { Random } from '../../../bench/workload/random.js';
import type { Instance } from '../../support/instance.js';
import { SESSION_TIMEOUT_MS } from './kafka-cluster.js';
import type { Rig } from './rig.js';

/** Ends an instance whose test was itself killed. */
const TETHER = `--import=data:text/javascript,setInterval(()=>process.ppid==${process.pid}||process.exit(1),1e3).unref()`;

export interface Member {
  /** Also its database role, which tells its backends from the others'. */
  readonly name: string;
  readonly instance: Instance;
  /** A fault is at work on it, so no other may pick it. */
  claimed: boolean;
}

/** The running instances. One that ends without being told to fails the run. */
export class Fleet {
  members: Member[] = [];
  /** An instance does not boot without its servers, by design, so starts wait for this. */
  serversAreBack: Promise<unknown> = Promise.resolve();
  private started = 0;

  constructor(private readonly rig: Rig) {}

  /** Resolves once the new instance is in the group. */
  async start({ claimed = false } = {}) {
    const { rig } = this;
    await this.serversAreBack;
    const name = `${rig.ledger.name}_${++this.started}`;
    const password = randomUUID();
    await rig.ledger.sql(`CREATE ROLE ${name} LOGIN SUPERUSER PASSWORD '${password}'`);
    const url = Object.assign(new URL(rig.ledger.databaseUrl), { username: name, password });
    url.host = rig.proxy.address;

    rig.signal.throwIfAborted();
    const instance = rig.ledger.spawn(
      {
        DATABASE_URL: url.href,
        ENTRIES_TOPIC: rig.entriesTopic,
        KAFKA_SESSION_TIMEOUT_MS: String(SESSION_TIMEOUT_MS),
      },
      { main: rig.main, nodeArguments: [TETHER] },
    );
    const member = { name, instance, claimed: true };
    this.members.push(member);
    void instance.exited.then((code) => {
      if (this.members.includes(member))
        rig.fail(new Error(`It exited by itself with ${code}: ${logOf(member)}`));
    });
    await instance.listening();
    await rig.until(`${name} joins the group`, () => partitionsOf(member));
    member.claimed = claimed;
    return member;
  }

  async growTo(size: number) {
    await Promise.all(Array.from({ length: size - this.members.length }, () => this.start()));
  }

  /** Picks a victim, if there is one that suits. */
  claim(random: Random, suits: (member: Member) => boolean = () => true) {
    const free = this.members.filter((member) => !member.claimed && suits(member));
    if (free.length === 0) return undefined;
    const member = random.pick(free);
    member.claimed = true;
    return member;
  }

  async kill(member: Member) {
    await this.end(member, 'SIGKILL');
    if (member.instance.child.signalCode !== 'SIGKILL') throw new Error(`It ended first: ${logOf(member)}`);
  }

  async stop(member: Member) {
    const code = await this.end(member, 'SIGTERM');
    if (code !== 0) throw new Error(`It exited with ${code} on SIGTERM: ${logOf(member)}`);
  }

  async stopAll() {
    await Promise.all(this.members.map((member) => this.stop(member)));
  }

  private async end(member: Member, signal: NodeJS.Signals) {
    this.members = this.members.filter((other) => other !== member);
    void member.instance.stop(signal);
    await this.rig.until(`${member.name} ends on ${signal}`, () => !member.instance.running);
    return member.instance.exited;
  }
}

/** What it was given when it last joined the group. */
export function partitionsOf({ instance }: Member): number[] | undefined {
  const line = instance.stdout.split('\n').findLast((line) => line.endsWith('"Joined the consumer group"}'));
  return line === undefined ? undefined : JSON.parse(line).partitions;
}

export function logOf({ name, instance }: Member) {
  return `${name}\n${instance.stdout.split('\n').slice(-15).join('\n')}${instance.stderr.slice(-4000)}`;
}
