import { randomBytes } from 'node:crypto';
import type { EntityManager } from 'typeorm';
import { arrayOf } from '../../../platform/postgres/binary-rows.js';
import type { CopyTarget } from '../../../platform/postgres/copy.js';
import { pagesOf } from '../../../platform/postgres/cursor.js';
import { timestampOf } from '../../../platform/postgres/timestamp.js';
import type { Case, PastEvent, Stamps } from '../../application/risk-store.js';
import type { UserRow, WindowEventRow } from './rows.js';

const PRUNED_PER_TRANSACTION = 10_000;

/** Random, so that a stamp from before a restore of the database matches none from after it. */
export function randomStamp(): bigint {
  return randomBytes(8).readBigInt64BE();
}

/** In one order for every transaction, so that none can deadlock with another. */
export async function lockUsers(manager: EntityManager, userIds: readonly string[]): Promise<Stamps> {
  const current = randomStamp().toString();
  const rows = await manager.query<UserRow[]>(
    `INSERT INTO risk_users AS stored (user_id, stamp)
     SELECT id, $2 FROM unnest($1::text[]) AS id ORDER BY id COLLATE "C"
     ON CONFLICT (user_id) DO UPDATE SET previous_stamp = stored.stamp, stamp = $2
     RETURNING user_id, previous_stamp`,
    [arrayOf('text', userIds, (id) => id), current],
  );
  return { current, previous: new Map(rows.map((row) => [row.user_id, row.previous_stamp])) };
}

export function pastEvents(
  manager: EntityManager,
  afterMs: ReadonlyMap<string, number>,
): AsyncIterable<PastEvent[]> {
  const wanted = [...afterMs];
  return pagesOf(
    manager,
    `SELECT found.* FROM unnest($1::text[], $2::bigint[]) AS wanted (who, after_ms),
     LATERAL (
       SELECT user_id, timestamp_ms, record FROM risk_window_events
       WHERE user_id = who AND timestamp_ms > after_ms ORDER BY timestamp_ms OFFSET 0
     ) AS found`,
    (row: WindowEventRow) => ({
      userId: row.user_id,
      timestampMs: Number(row.timestamp_ms),
      record: row.record,
    }),
    [arrayOf('text', wanted, ([userId]) => userId), arrayOf('count', wanted, ([, ms]) => ms)],
  );
}

export const windowTarget: CopyTarget<Case> = {
  table: 'risk_window_events',
  columns: ['user_id', 'timestamp_ms', 'identity', 'record'],
  write(out, { decision, record }) {
    out.text(decision.userId);
    out.count(decision.timestampMs);
    out.text(decision.identity);
    out.bytes(record);
  },
};

/** A user's row goes too. It holds nothing that the next event cannot make anew. */
export async function prune(manager: EntityManager, beforeMs: number): Promise<boolean> {
  const [{ count }] = await manager.query<[{ count: string }]>(
    `WITH pruned AS (
       DELETE FROM risk_window_events WHERE ctid = ANY(ARRAY(
         SELECT ctid FROM risk_window_events WHERE stored_at < $1 LIMIT $2 FOR UPDATE SKIP LOCKED
       )) RETURNING user_id
     ), forgotten AS (
       DELETE FROM risk_users WHERE user_id IN (
         SELECT user_id FROM risk_users WHERE user_id IN (SELECT user_id FROM pruned)
           AND NOT EXISTS (SELECT FROM risk_window_events WHERE user_id = risk_users.user_id AND stored_at >= $1)
         FOR UPDATE SKIP LOCKED
       )
     ) SELECT count(*) FROM pruned`,
    [timestampOf(beforeMs), PRUNED_PER_TRANSACTION],
  );
  return Number(count) === PRUNED_PER_TRANSACTION;
}
