import type { EntityManager } from 'typeorm';
import { arrayOf } from '../../../platform/postgres/binary-rows.js';
import type { EventIdKey, SequenceRange } from '../../application/ledger-store.js';
import { type EntryRow, OWNS_EVENT_ID, type ParkedRow } from './rows.js';

export const findEntryRows = finder<EntryRow>('processed_events', 'ordinal = 0', OWNS_EVENT_ID);
export const findParkedRows = finder<ParkedRow>('parked_events', 'true', 'true');

type Finder<Row> = (
  manager: EntityManager,
  ranges: readonly SequenceRange[],
  eventIds: readonly EventIdKey[],
) => Promise<Row[]>;

// OFFSET and LIMIT keep each subquery as it is written: one index scan per key, whatever the statistics say.
function finder<Row>(table: string, isNumbered: string, mayOwnEventId: string): Finder<Row> {
  const sql = `
    SELECT found.* FROM unnest($1::text[], $2::bigint[], $3::bigint[]) AS wanted (account, first, last),
    LATERAL (
      SELECT * FROM ${table}
      WHERE account_id = account AND sequence BETWEEN first AND last AND ${isNumbered} OFFSET 0
    ) AS found
    UNION ALL
    SELECT found.* FROM unnest($4::text[], $5::text[]) AS wanted (account, id),
    LATERAL (
      SELECT * FROM (
        SELECT * FROM ${table} WHERE account_id = account AND event_id = id AND ${mayOwnEventId} OFFSET 0
      ) AS claims ORDER BY sequence LIMIT 1
    ) AS found`;

  return async (manager, ranges, eventIds) => {
    if (ranges.length === 0 && eventIds.length === 0) return [];
    return manager.query<Row[]>(sql, [
      arrayOf('text', ranges, ({ accountId }) => accountId),
      arrayOf('count', ranges, ({ first }) => first),
      arrayOf('count', ranges, ({ last }) => last),
      arrayOf('text', eventIds, ({ accountId }) => accountId),
      arrayOf('text', eventIds, ({ eventId }) => eventId),
    ]);
  };
}
