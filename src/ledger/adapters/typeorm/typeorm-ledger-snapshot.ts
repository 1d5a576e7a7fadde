import type { EntityManager } from 'typeorm';
import { pagesOf } from '../../../platform/postgres/cursor.js';
import type { LedgerSnapshot, StoredAccount } from '../../application/verify-ledger.js';
import type { Entry } from '../../domain/entry.js';
import { stateOf } from './account-rows.js';
import { entryOf } from './event-rows.js';
import { type AccountRow, type EntryRow, OWNS_EVENT_ID } from './rows.js';

export class TypeOrmLedgerSnapshot implements LedgerSnapshot {
  /** `manager` is that of a transaction that sees one moment. */
  constructor(private readonly manager: EntityManager) {}

  // Among the other entries, the unique index already rules out a reused id.
  entries(): AsyncIterable<{ entry: Entry; reusesEventId: boolean }[]> {
    return pagesOf(
      this.manager,
      `SELECT *, CASE WHEN reason = 'duplicate_event_id' THEN (
         SELECT (sequence, ordinal) < (entry.sequence, entry.ordinal) FROM processed_events
         WHERE account_id = entry.account_id AND event_id = entry.event_id AND ${OWNS_EVENT_ID}
       ) END IS TRUE AS reuses_event_id
       FROM processed_events AS entry ORDER BY account_id, sequence, ordinal`,
      (row: EntryRow & { reuses_event_id: boolean }) => ({
        entry: entryOf(row),
        reusesEventId: row.reuses_event_id,
      }),
    );
  }

  idsWithoutEntries(): AsyncIterable<string[]> {
    return pagesOf(
      this.manager,
      `SELECT account_id FROM (SELECT account_id FROM accounts UNION SELECT account_id FROM parked_events) AS known
       WHERE NOT EXISTS (SELECT FROM processed_events WHERE account_id = known.account_id)`,
      (row: AccountRow) => row.account_id,
    );
  }

  async accounts(accountIds: readonly string[]): Promise<StoredAccount[]> {
    const rows = await this.manager.query<
      (AccountRow & { found: boolean; count: string; lowest: string | null })[]
    >(
      `SELECT accounts.*, account_id IS NOT NULL AS found, parked.*
       FROM unnest($1::text[]) WITH ORDINALITY AS wanted (id)
       LEFT JOIN accounts ON account_id = id,
       LATERAL (SELECT count(*), min(sequence) AS lowest FROM parked_events WHERE account_id = id) AS parked
       ORDER BY ordinality`,
      [accountIds],
    );
    return rows.map((row) => ({
      state: row.found ? stateOf(row) : null,
      parked: { count: Number(row.count), lowest: row.lowest === null ? null : Number(row.lowest) },
    }));
  }
}
