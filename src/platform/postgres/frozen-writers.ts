import type { DataSource } from 'typeorm';
import { messageOf } from '../../kernel/user-error.js';
import type { Logger } from '../observability/logger.js';

export const WRITER_NAME = 'convoy-ledger writer';
export const BLOCKING_LIMIT_MS = 10_000;

/**
 * Ends each of the service's own transactions that holds up another, waits for its process, and has begun or ended
 * no statement within the limit. No server timeout does this: a process frozen in mid-COPY outlives them all.
 * Its age is no sign: on an overloaded machine, instances that went by that would end each other's work for ever.
 */
export async function endFrozenWriters(pool: DataSource, logger: Logger): Promise<void> {
  try {
    const ended = await pool.query<{ pid: number }[]>(
      `WITH writers AS MATERIALIZED (
         SELECT * FROM pg_stat_activity WHERE datname = current_database() AND application_name = $1
       )
       SELECT pid, pg_terminate_backend(pid) FROM writers
       WHERE wait_event_type = 'Client' AND state_change < now() - $2 * interval '1 millisecond'
         AND pid IN (SELECT unnest(pg_blocking_pids(pid)) FROM writers WHERE wait_event_type = 'Lock')`,
      [WRITER_NAME, BLOCKING_LIMIT_MS],
    );
    for (const { pid } of ended)
      logger.warn({ backendPid: pid }, 'Ended the transaction of a frozen instance');
  } catch (error) {
    logger.debug(`Could not look for frozen instances: ${messageOf(error)}`);
  }
}
