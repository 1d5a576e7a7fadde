import { setTimeout as delay } from 'node:timers/promises';
import { UnavailableError } from '../../kernel/unavailable-error.js';
import type { Database } from './database.js';
import { WRITER_NAME } from './frozen-writers.js';
import { timestampOf } from './timestamp.js';

const PATIENCE_MS = 10_000;
const LOOK_INTERVAL_MS = 20;

/**
 * A row is stamped when its transaction begins and seen when it commits. This waits until no row with a stamp
 * before a past time can still appear. The outbox's relays, known by their advisory lock, stamp nothing.
 */
export async function writesHaveEnded(database: Database, beforeMs: number): Promise<void> {
  if (beforeMs === Infinity) return;
  for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await delay(LOOK_INTERVAL_MS)) {
    const open = await database.query(
      `SELECT FROM pg_stat_activity
       WHERE datname = current_database() AND application_name = $1 AND xact_start < $2 AND $2 <= now()
         AND pid NOT IN (SELECT pid FROM pg_locks WHERE locktype = 'advisory')`,
      [WRITER_NAME, timestampOf(beforeMs)],
    );
    if (open.length === 0) return;
  }
  throw new UnavailableError('overloaded', 'A write that began before that time has not ended yet.');
}
