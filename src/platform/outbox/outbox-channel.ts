import type { QueryRunner } from 'typeorm';
import type { Chores } from '../chores.js';
import type { OrderedProducer } from '../kafka/producer/ordered-producer.js';
import type { Database } from '../postgres/database.js';
import type { OutboxRow } from './outbox-row.js';

/** Neither an id nor JSON text can hold this control character. */
const SEPARATOR = '\x1e';
const ROW_CHARACTERS = 256 * 1024;
const ROUND_BYTES = 4 * 2 ** 20;
const ROUND_ROWS = 1_000;

export interface OutboxRecord {
  readonly key: string;
  readonly json: string;
}

/**
 * Records that reach Kafka at least once if, and only if, the transaction that made them commits. If transactions
 * hold a lock for a key while they enqueue, the first copies of that key's records arrive in order.
 */
export class OutboxChannel {
  /** Call it after a commit, or the records wait for the next periodic look. */
  readonly wake: () => void;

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
    const insert = (packed: string): Promise<unknown> =>
      runner.query('INSERT INTO outbox (channel, records) VALUES ($1, $2)', [this.name, packed]);
    let packed = '';
    for (const { key, json } of records) {
      packed += key + SEPARATOR + json + SEPARATOR;
      if (packed.length < ROW_CHARACTERS) continue;
      await insert(packed);
      packed = '';
    }
    if (packed !== '') await insert(packed);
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
      const rows = await runner.manager.query<(OutboxRow & { more: boolean })[]>(
        `WITH oldest AS (
           SELECT id, sum(octet_length(records)) OVER (ORDER BY id) - octet_length(records) AS bytes_before,
             lead(id) OVER (ORDER BY id) IS NOT NULL AS more
           FROM outbox WHERE channel = $1 ORDER BY id LIMIT $2
         ), taken AS (
           DELETE FROM outbox USING oldest WHERE channel = $1 AND outbox.id = oldest.id AND bytes_before < $3
           RETURNING outbox.id, records, more
         ) SELECT * FROM taken ORDER BY id`,
        [this.name, ROUND_ROWS, ROUND_BYTES],
      );
      const sends: Promise<unknown>[] = [];
      for (const { records } of rows) {
        const bytes = Buffer.from(records);
        for (let start = 0; start < bytes.length;) {
          const keyEnd = bytes.indexOf(SEPARATOR.charCodeAt(0), start);
          const end = bytes.indexOf(SEPARATOR.charCodeAt(0), keyEnd + 1);
          const key = bytes.toString('utf8', start, keyEnd);
          sends.push(this.producer.send(this.topic, key, bytes.subarray(keyEnd + 1, end)));
          start = end + 1;
        }
      }
      await Promise.all(sends);
      return rows.at(-1)?.more ?? false;
    });
  }
}
