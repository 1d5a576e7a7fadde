import type { EntityManager } from 'typeorm';
import { pagesOf } from '../../../platform/postgres/cursor.js';
import type { LedgerSnapshot } from '../../application/verify-ledger.js';
import type { Target } from '../../domain/funds.js';
import type { Evidence, StoredAccount } from '../../domain/recount.js';
import { stateOf } from './account-rows.js';
import { STRETCH_ENTRIES, SUMMARY, SUMMARY_COLUMNS, WALK_INDEXES } from './checkpoints.js';
import { entryOf } from './event-rows.js';
import { type AccountRow, type EntryRow, OWNS_EVENT_ID, PLACES_HOLD } from './rows.js';

const EARLIER = 'account_id = entry.account_id AND (sequence, ordinal) < (entry.sequence, entry.ordinal)';

const targetWhere = (isNamed: string): string => `(
  SELECT json_build_object(
    'type', type, 'sequence', sequence, 'ordinal', ordinal, 'reason', reason, 'changeMinor', change_minor::text,
    'isReversed', (
      SELECT true FROM processed_events
      WHERE ${EARLIER} AND reversed_sequence = target.sequence AND reversed_ordinal = target.ordinal
    ) IS TRUE
  ) FROM processed_events AS target
  WHERE ${EARLIER} AND ${isNamed} AND (entry.reverses IS NULL OR (sequence, ordinal) = (entry.reverses, 0))
)`;

// Among entries that were not declined for it, the unique index already rules out a reused eventId.
const EVIDENCE = `
  SELECT *,
    CASE WHEN reason = 'duplicate_event_id' THEN (
      SELECT true FROM processed_events WHERE ${EARLIER} AND event_id = entry.event_id AND ${OWNS_EVENT_ID}
    ) END IS TRUE AS reuses_event_id,
    CASE WHEN hold_id IS NOT NULL THEN (
      SELECT true FROM processed_events WHERE ${EARLIER} AND hold_id = entry.hold_id AND ${PLACES_HOLD}
    ) END IS TRUE AS hold_was_placed,
    CASE
      WHEN reverses_event_id IS NOT NULL THEN ${targetWhere(`event_id = entry.reverses_event_id AND ${OWNS_EVENT_ID}`)}
      WHEN reverses IS NOT NULL THEN ${targetWhere('sequence = entry.reverses AND ordinal = 0')}
    END AS target
  FROM processed_events AS entry ORDER BY account_id, sequence, ordinal`;

interface EvidenceRow extends EntryRow {
  reuses_event_id: boolean;
  hold_was_placed: boolean;
  target: (Omit<Target, 'changeMinor'> & { changeMinor: string }) | null;
}

const STORED_ACCOUNTS = `
  SELECT accounts.*, account_id IS NOT NULL AS found, parked.*,
    (SELECT array_agg(ARRAY[hold_id, remaining_minor::text]) FROM open_holds WHERE account_id = id) AS holds,
    (
      SELECT abs(count(*) - entry_count / ${STRETCH_ENTRIES})
        + count(*) FILTER (WHERE times IS NOT NULL AND ((${SUMMARY_COLUMNS}) = (${SUMMARY})) IS NOT TRUE)
      FROM checkpoints WHERE account_id = id
    ) AS wrong_checkpoints
  FROM unnest($1::text[]) WITH ORDINALITY AS wanted (id)
  LEFT JOIN accounts ON account_id = id,
  LATERAL (
    SELECT count(*), min(sequence) AS lowest FROM parked_events
    WHERE account_id = id AND sequence > coalesce(opened_sequence, 0)
  ) AS parked
  ORDER BY ordinality`;

interface StoredAccountRow extends AccountRow {
  found: boolean;
  count: string;
  lowest: string | null;
  holds: [string, string][] | null;
  wrong_checkpoints: string | null;
}

export class TypeOrmLedgerSnapshot implements LedgerSnapshot {
  /** `manager` is that of a transaction that sees one moment. */
  constructor(private readonly manager: EntityManager) {}

  async *entries(): AsyncIterable<Evidence[]> {
    await this.manager.query(WALK_INDEXES);
    yield* pagesOf(this.manager, EVIDENCE, (row: EvidenceRow) => ({
      entry: entryOf(row),
      reusesEventId: row.reuses_event_id,
      holdWasPlaced: row.hold_was_placed,
      target: row.target ? { ...row.target, changeMinor: BigInt(row.target.changeMinor) } : undefined,
    }));
  }

  idsWithoutEntries(): AsyncIterable<string[]> {
    return pagesOf(
      this.manager,
      `SELECT account_id FROM (
         SELECT account_id FROM accounts
         UNION SELECT account_id FROM parked_events UNION SELECT account_id FROM open_holds
       ) AS known WHERE NOT EXISTS (SELECT FROM processed_events WHERE account_id = known.account_id)`,
      (row: AccountRow) => row.account_id,
    );
  }

  async accounts(accountIds: readonly string[]): Promise<StoredAccount[]> {
    const rows = await this.manager.query<StoredAccountRow[]>(STORED_ACCOUNTS, [accountIds]);
    return rows.map((row) => ({
      state: row.found ? stateOf(row) : null,
      parked: { count: Number(row.count), lowest: row.lowest === null ? null : Number(row.lowest) },
      holds: new Map(row.holds?.map(([holdId, remaining]) => [holdId, BigInt(remaining)])),
      wrongCheckpoints: Number(row.wrong_checkpoints),
    }));
  }
}
