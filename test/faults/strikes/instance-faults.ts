import type { Random } from '../../../bench/workload/random.js';
import { type Member, partitionsOf } from '../rig/fleet.js';
import { SESSION_TIMEOUT_MS } from '../rig/kafka-cluster.js';
import type { Rig } from '../rig/rig.js';
import { type Fault, INSTANCES } from './fault.js';

/** A transaction that has waited this long for a stopped process has no COMMIT on its way. */
const STUCK_MS = 500;

const claimAny = (rig: Rig, random: Random) =>
  rig.until('an instance is free', () => rig.fleet.claim(random));

async function killAtRandom(rig: Rig, random: Random) {
  await rig.fleet.kill(await claimAny(rig, random));
}

async function killBetweenCommits(rig: Rig, random: Random) {
  const isAheadOfGroup = async (member: Member, stored: Map<number, number>) => {
    const committed = await rig.groupOffsets();
    return partitionsOf(member)!.some((partition) => stored.get(partition)! > committed.get(partition)!);
  };
  const { member, evidence } = await freezeWhen(rig, random, 'has saved more than it has committed', {
    candidates: async () => () => true,
    async evidence(member) {
      const stored = await rig.storedOffsets();
      return (await isAheadOfGroup(member, stored)) && stored;
    },
  });
  await rig.fleet.kill(member);
  // A commit may have been on its way.
  if (!(await isAheadOfGroup(member, evidence).catch(() => false))) return 'missed';
}

async function freezeInTransaction(rig: Rig, random: Random) {
  const writing = (): Promise<{ usename: string; xid: string; waits: boolean }[]> =>
    rig.ledger.sql(
      `SELECT usename, backend_xid::text AS xid, wait_event = 'ClientRead' AS waits FROM pg_stat_activity
       WHERE backend_xid IS NOT NULL AND datname = current_database()`,
    );
  const { member } = await freezeWhen(rig, random, 'is in mid-transaction', {
    async candidates() {
      const backends = await writing();
      return ({ name }) => backends.some(({ usename }) => usename === name);
    },
    async evidence({ name }) {
      const frozenAt = Date.now();
      const outcome = await rig.until('its transaction ends or sticks', async () => {
        const own = (await writing()).filter(({ usename }) => usename === name);
        if (own.length === 0) return 'ended';
        return Date.now() - frozenAt > STUCK_MS && own.some(({ waits }) => waits) && 'stuck';
      });
      return outcome === 'stuck';
    },
  });

  const frozenAt = Date.now();
  await rig.until('its session is over', () => Date.now() - frozenAt > SESSION_TIMEOUT_MS);
  // Every partition moves while it is still frozen, so the others have taken over.
  await rig.flowing();
  const logged = member.instance.stdout.length;
  member.instance.child.kill('SIGCONT');
  await rig.until('it rejoins', () => member.instance.stdout.includes('Joined the consumer group', logged));
  member.claimed = false;
}

async function join(rig: Rig, random: Random) {
  const newcomer = await rig.fleet.start({ claimed: true });
  if (rig.fleet.members.length > INSTANCES + 1) await leave(rig, random);
  newcomer.claimed = false;
}

async function leave(rig: Rig, random: Random) {
  await rig.fleet.stop(await claimAny(rig, random));
}

async function rollingRestart(rig: Rig) {
  for (const member of rig.fleet.members) {
    await rig.fleet.stop(member);
    await rig.fleet.growTo(INSTANCES);
  }
}

interface Aim<Evidence> {
  candidates(): Promise<(member: Member) => boolean>;
  /** Asked while the instance is stopped. */
  evidence(member: Member): Promise<Evidence | false>;
}

/** Stops instances, and lets each go on again, until one is caught at the wanted moment. */
function freezeWhen<Evidence>(rig: Rig, random: Random, moment: string, aim: Aim<Evidence>) {
  return rig.until(`an instance ${moment}`, async () => {
    const member = rig.fleet.claim(random, await aim.candidates());
    if (!member) return false;
    member.instance.child.kill('SIGSTOP');
    const evidence = await aim.evidence(member).catch(() => false as const);
    if (evidence !== false) return { member, evidence };
    member.instance.child.kill('SIGCONT');
    return (member.claimed = false);
  });
}

export const INSTANCE_FAULTS: Fault[] = [
  { strike: killAtRandom, target: 'instance', weight: 30 },
  { strike: killBetweenCommits, target: 'instance', weight: 20 },
  { strike: freezeInTransaction, target: 'instance', weight: 5 },
  { strike: join, target: 'instance', weight: 20 },
  { strike: leave, target: 'instance', weight: 25 },
  { strike: rollingRestart, target: 'everything', weight: 1 },
];
