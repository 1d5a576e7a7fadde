import { randomUUID } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import type { QueryRunner } from 'typeorm';
import type { Chores } from '../chores.js';
import type { OrderedProducer } from '../kafka/producer/ordered-producer.js';
import type { Database } from '../postgres/database.js';
import { type OutboxRecord, pack, unpack } from './packed-records.js';

const ROUND_BYTES = 4 * 2 ** 20;
const ROUND_ROWS = 1_000;
const REMEMBERED = { max: 256, maxSize: 24 * 2 ** 20 };

interface TakenRow {
  readonly tag: string;
  /** Null if this instance remembers them. */
  readonly records: string | null;
  readonly more: boolean;
}

/**
 * Records that reach Kafka at least once if, and only if, the transaction that made them commits. If transactions
 * hold a lock for a key while they enqueue, the first copies of that key's records arrive in order.
 */
export class OutboxChannel {
  /** Call it after a commit, or the records wait for the next periodic look. */
  readonly wake: () => void;
  /** Rows written here need not be read back. By a random tag, since a restore of the database reuses ids. */
  private readonly written = new LRUCache<string, Buffer>({
    ...REMEMBERED,
    sizeCalculation: ({ length }) => length,
  });

  /** Rows carry the name and not the topic, so that none is stranded when the topic's setting changes. */
  constructor(
    private readonly name: string,
    private readonly topic: string,
    private readonly database: Database,
    private readonly producer: OrderedProducer,
    chores: Chores,
  ) {
    this.wake = chores.add(`Sending to ${topic}`, () => this.relay());
  }

  async enqueue(runner: QueryRunner, records: Iterable<OutboxRecord>): Promise<void> {
    for (const packed of pack(records)) {
      const tag = randomUUID();
      await runner.query('INSERT INTO outbox (channel, tag, records) VALUES ($1, $2, $3)', [
        this.name,
        tag,
        packed,
      ]);
      this.written.set(tag, packed);
    }
  }

  /** Sends the oldest rows. Their deletion commits only once Kafka has them. */
  private relay(): Promise<boolean> {
    return this.database.transaction(async (runner) => {
      // Waiting for the lock, unlike trying it, gets the transaction of a frozen holder ended.
      // A commit that is lost in a crash only means a second copy, so it need not wait for the disk.
      await runner.query(
        "SELECT pg_advisory_xact_lock(hashtext('convoy-ledger outbox ' || $1)), set_config('synchronous_commit', 'off', true)",
        [this.name],
      );
      const known = new Map(this.written.entries());
      const rows = await runner.manager.query<TakenRow[]>(
        `WITH oldest AS (
           SELECT id, sum(octet_length(records)) OVER (ORDER BY id) - octet_length(records) AS bytes_before,
             lead(id) OVER (ORDER BY id) IS NOT NULL AS more
           FROM outbox WHERE channel = $1 ORDER BY id LIMIT $2
         ), taken AS (
           DELETE FROM outbox USING oldest WHERE channel = $1 AND outbox.id = oldest.id AND bytes_before < $3
           RETURNING outbox.id, tag, CASE WHEN tag = ANY($4) THEN NULL ELSE records END AS records, more
         ) SELECT * FROM taken ORDER BY id`,
        [this.name, ROUND_ROWS, ROUND_BYTES, [...known.keys()]],
      );
      await Promise.all(
        rows.map(({ tag, records }) => {
          this.written.delete(tag);
          return this.producer.sendAll(this.topic, unpack(known.get(tag) ?? Buffer.from(records as string)));
        }),
      );
      return rows.at(-1)?.more ?? false;
    });
  }
}
