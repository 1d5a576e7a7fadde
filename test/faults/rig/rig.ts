import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { createTopics, LOCAL_TOPIC_SHAPE } from '../../../src/platform/kafka/topics.js';
import { Cli } from '../../support/cli.js';
import { TcpProxy } from '../../support/tcp-proxy.js';
import { TestLedger } from '../../support/test-ledger.js';
import { ENTRIES_PARTITIONS, type Rewind } from '../checker/announcement-audit.js';
import { BalanceReader } from '../checker/balance-reader.js';
import { Checker } from '../checker/checker.js';
import { Publisher } from '../workload/publisher.js';
import { Workload, type WorkloadShape } from '../workload/workload.js';
import { copyBuild, type Patch } from './build-copy.js';
import { Fleet, logOf } from './fleet.js';
import type { KafkaCluster } from './kafka-cluster.js';
import type { Servers } from './servers.js';

/** Well past the service's longest deadline, the 60 s of a transaction on a silent connection. */
const PATIENCE_MS = 180_000;
const POLL_MS = 100;

export type Offsets = Map<number, number>;

/** One ledger under test: its instances, its load and its checker. Instances reach PostgreSQL through a proxy. */
export class Rig {
  readonly kafka: KafkaCluster;
  readonly fleet = new Fleet(this);
  readonly publisher: Publisher;
  readonly checker: Checker;
  readonly reader: BalanceReader;
  readonly rewinds: Rewind[] = [];
  private readonly ending = new AbortController();
  /** Aborted by the first failure, which ends every wait. */
  readonly signal: AbortSignal = this.ending.signal;

  private constructor(
    readonly servers: Servers,
    readonly ledger: TestLedger,
    readonly entriesTopic: string,
    readonly proxy: TcpProxy,
    readonly main: string,
    readonly workload: Workload,
  ) {
    this.kafka = servers.kafka;
    this.publisher = new Publisher(this, workload);
    this.checker = new Checker(ledger.databaseUrl, workload, this.publisher.receipts);
    this.reader = new BalanceReader(workload, this.checker);
  }

  static async create(servers: Servers, shape: WorkloadShape, patches: readonly Patch[] = []) {
    const { replication, minInsyncReplicas } = servers.kafka;
    const { databaseUrl } = servers.postgres.current;
    const ledger = await TestLedger.create({ replication, minInsyncReplicas }, servers.addresses);
    const entriesTopic = `${ledger.name}.entries`;
    const topicShape = {
      ...LOCAL_TOPIC_SHAPE,
      partitions: ENTRIES_PARTITIONS,
      replication,
      minInsyncReplicas,
    };
    await createTopics(ledger.admin, [entriesTopic], topicShape);
    // Its own Kafka clients are not used again.
    await ledger.close();
    const main = await copyBuild(join(servers.directory, ledger.name), patches);
    return new Rig(
      servers,
      ledger,
      entriesTopic,
      await TcpProxy.start(new URL(databaseUrl).host),
      main,
      new Workload(shape),
    );
  }

  fail(error: unknown) {
    this.ending.abort(error);
  }

  /** Repeats `check` until it neither throws nor returns false or undefined. */
  async until<T>(what: string, check: () => T | Promise<T>) {
    const deadline = Date.now() + PATIENCE_MS;
    for (;;) {
      this.signal.throwIfAborted();
      let lastError = '';
      try {
        const result = await check();
        if (result !== false && result !== undefined) return result as Exclude<T, false | undefined>;
      } catch (error) {
        lastError = String(error);
      }
      if (Date.now() > deadline) {
        const logs = this.fleet.members.map(logOf).join('\n');
        throw new Error(`Not within ${PATIENCE_MS / 1000} s: ${what}. ${lastError}\n${logs}`);
      }
      await delay(POLL_MS);
    }
  }

  async storedOffsets(): Promise<Offsets> {
    const rows = await this.ledger.sql('SELECT partition, next_offset::int FROM partition_positions');
    return new Map(rows.map((row) => [row.partition, row.next_offset]));
  }

  async groupOffsets(): Promise<Offsets> {
    const { groupId, topic } = this.ledger;
    const [group] = await this.kafka.ask((admin) => admin.fetchOffsets({ groupId, topics: [topic] }));
    return new Map(group!.partitions.map(({ partition, offset }) => [partition, Number(offset)]));
  }

  /** Waits until the ledger has read all that is acknowledged now. */
  async caughtUp() {
    const ends = [...this.publisher.receipts.ends];
    await this.until('the ledger catches up by itself', async () => {
      const stored = await this.storedOffsets();
      const behind = ends.filter(([partition, end]) => (stored.get(partition) ?? 0) < end);
      if (behind.length > 0)
        throw new Error(`Partitions ${behind.map(([partition]) => partition)} are behind`);
      return true;
    });
  }

  /** Waits until a send that began after now has gone all the way through. */
  async flowing() {
    const { eventsMade, eventsLeft } = this.workload;
    const goal = eventsMade + Math.min(1, eventsLeft);
    await this.until('Kafka takes new records', () => this.publisher.eventsAcknowledged >= goal);
    await this.caughtUp();
  }

  async settled() {
    await this.caughtUp();
    await this.until('every drain ends', async () => {
      return (await this.ledger.sql('SELECT FROM accounts WHERE draining')).length === 0;
    });
    await this.until('the outbox is empty', async () => {
      return (await this.ledger.sql('SELECT FROM outbox LIMIT 1')).length === 0;
    });
  }

  /** Runs a command of the program under test. */
  async command(name: string) {
    const cli = new Cli([name], this.ledger.variables, { main: this.main });
    return { code: await cli.exited, output: cli.stdout + cli.stderr };
  }

  async close() {
    this.fail(new Error('The rig was closed'));
    await Promise.all([this.ledger.close(), this.proxy.close(), this.publisher.close()]);
  }
}
