import { setTimeout as delay } from 'node:timers/promises';
import type { Variables } from '../../test/support/cli.js';
import { Instance } from '../../test/support/instance.js';
import type { Fold } from '../workload/fold.js';
import type { Database } from './database.js';
import { PeakMemory } from './peak-memory.js';
import type { Rig } from './rig.js';
import type { Topic } from './topic.js';

const POLL_INTERVAL_MS = 20;
const STALL_LIMIT_MS = 120_000;

/** The built `serve` command with its default settings, in a new consumer group. */
export class Product implements AsyncDisposable {
  private constructor(
    private readonly instance: Instance & AsyncDisposable,
    private readonly topic: Topic,
    private readonly database: Database,
    private readonly groupId: string | undefined,
    readonly memory: PeakMemory,
    readonly joinedAtMs: number,
  ) {}

  static async start(rig: Rig, topic: Topic, database: Database, settings: Variables = {}): Promise<Product> {
    const variables: Variables = { ...rig.variables({ topic, database }), ...settings };
    const instance = await rig.launch(() => new Instance(variables));
    const memory = new PeakMemory(instance.child.pid!);
    await instance.listening();
    const [line] = await instance.prints(/^\{.*Joined the consumer group.*\}$/m);
    const joinedAtMs = Date.parse((JSON.parse(line) as { time: string }).time);
    return new Product(instance, topic, database, variables.LEDGER_GROUP_ID, memory, joinedAtMs);
  }

  get url(): string {
    return this.instance.url;
  }

  /** Waits until the database holds that many records, of one partition or of all. */
  async hasRead(records: number, partition?: number): Promise<void> {
    await this.poll(async () => {
      const [row] = await this.database.query<{ sum: string | null }>(
        'SELECT sum(next_offset) FROM partition_positions WHERE group_id = $1 AND partition = coalesce($2, partition)',
        [this.groupId, partition],
      );
      return records - Number(row?.sum);
    });
  }

  /** Waits until the whole topic is read, and no parked event is still being applied. */
  async caughtUp(): Promise<void> {
    await this.hasRead(await this.topic.countRecords());
    await this.poll(async () => (await this.database.query('SELECT FROM accounts WHERE draining')).length);
  }

  /** Waits until that many entries are on their topic, and none is left to send. */
  async hasAnnounced(count: number, entries: Topic): Promise<void> {
    await this.poll(async () => count - (await entries.countRecords()));
    await this.poll(async () => (await this.database.query('SELECT FROM outbox LIMIT 1')).length);
  }

  /** Waits for the work in the background that makes past balances quick. */
  async hasBuiltCheckpoints(): Promise<void> {
    await this.poll(
      async () => (await this.database.query('SELECT FROM checkpoints WHERE times IS NULL')).length,
    );
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.memory[Symbol.dispose]();
    await this.instance[Symbol.asyncDispose]();
  }

  private async poll(countRemaining: () => Promise<number>): Promise<void> {
    let last = { remaining: Infinity, sinceMs: Date.now() };
    for (let remaining; (remaining = await countRemaining()) > 0; await delay(POLL_INTERVAL_MS)) {
      if (remaining !== last.remaining) last = { remaining, sinceMs: Date.now() };
      if (!this.instance.running || Date.now() - last.sinceMs > STALL_LIMIT_MS) {
        const { stdout, stderr } = this.instance;
        throw new Error(`The product stopped with ${remaining} to go:\n${stdout}${stderr}`);
      }
    }
  }
}

export interface Drain {
  readonly eventsPerSecond: number;
  readonly peakMegabytes: number;
}

interface Source {
  readonly topic: Topic;
  readonly expected: Fold;
  /** Where to announce the entries. The time then runs until the last is there. */
  readonly entries?: Topic;
  readonly meanwhile?: (product: Product, over: AbortSignal) => Promise<void>;
}

/** Timed from joining the consumer group until the database holds the last record, and then checked. */
export async function drainInto(
  rig: Rig,
  database: Database,
  { topic, expected, entries, meanwhile }: Source,
): Promise<Drain> {
  const events = await topic.countRecords();
  await using product = await Product.start(rig, topic, database, { ENTRIES_TOPIC: entries?.name });
  const over = new AbortController();
  await Promise.all([meanwhile?.(product, over.signal), product.caughtUp().finally(() => over.abort())]);
  if (entries) await product.hasAnnounced(expected.entries, entries);
  const seconds = (Date.now() - product.joinedAtMs) / 1000;
  const peakMegabytes = product.memory.megabytes;
  expected.assertMatches(await database.ledger());
  return { eventsPerSecond: events / seconds, peakMegabytes };
}

/** Into an empty ledger. */
export async function drain(rig: Rig, source: Source): Promise<Drain> {
  await using database = await rig.createDatabase();
  return await drainInto(rig, database, source);
}
