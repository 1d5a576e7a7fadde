import type { EntityManager } from 'typeorm';
import { arrayOf } from '../../../platform/postgres/binary-rows.js';
import type { EventIdKey, SequenceRange } from '../../application/ledger-store.js';
import type { Entry } from '../../domain/entry.js';
import { type EntryRow, OWNS_EVENT_ID, type ParkedRow } from './rows.js';

// OFFSET and LIMIT keep each subquery as it is written: one index scan per key, whatever the statistics say.

const RANGES = 'unnest($1::text[], $2::bigint[], $3::bigint[]) AS wanted (account, first, last)';
const IN_RANGE = 'account_id = account AND sequence BETWEEN first AND last';

/** The one numbered entry that stands among the unnumbered. */
const OPEN_AT_ZERO = `
  UNION ALL
  SELECT found.* FROM (SELECT account FROM ${RANGES} WHERE first = 0 OFFSET 0) AS wanted,
  LATERAL (
    SELECT * FROM processed_events WHERE account_id = account AND sequence = 0 AND type = 'open' LIMIT 1
  ) AS found`;

export const findEntryRows = finder<EntryRow>('processed_events', 'ordinal = 0', OWNS_EVENT_ID, OPEN_AT_ZERO);
export const findParkedRows = finder<ParkedRow>('parked_events', 'true', 'true', '');

type Finder<Row> = (
  manager: EntityManager,
  ranges: readonly SequenceRange[],
  eventIds: readonly EventIdKey[],
) => Promise<Row[]>;

function finder<Row>(table: string, isNumbered: string, mayOwnEventId: string, more: string): Finder<Row> {
  const sql = `
    SELECT found.* FROM ${RANGES},
    LATERAL (SELECT * FROM ${table} WHERE ${IN_RANGE} AND ${isNumbered} OFFSET 0) AS found
    UNION ALL
    SELECT found.* FROM unnest($4::text[], $5::text[]) AS wanted (account, id),
    LATERAL (
      SELECT * FROM (
        SELECT * FROM ${table} WHERE account_id = account AND event_id = id AND ${mayOwnEventId} OFFSET 0
      ) AS claims ORDER BY sequence LIMIT 1
    ) AS found`;

  return async (manager, ranges, eventIds) => {
    if (ranges.length === 0 && eventIds.length === 0) return [];
    return manager.query<Row[]>(ranges.some(({ first }) => first === 0) ? sql + more : sql, [
      ...rangeArrays(ranges),
      arrayOf('text', eventIds, ({ accountId }) => accountId),
      arrayOf('text', eventIds, ({ eventId }) => eventId),
    ]);
  };
}

export async function countParked(
  manager: EntityManager,
  ranges: readonly SequenceRange[],
): Promise<{ accountId: string; count: number }[]> {
  if (ranges.length === 0) return [];
  const rows = await manager.query<{ account: string; count: string }[]>(
    `SELECT account, (SELECT count(*) FROM parked_events WHERE ${IN_RANGE}) FROM ${RANGES}`,
    rangeArrays(ranges),
  );
  return rows.map(({ account, count }) => ({ accountId: account, count: Number(count) }));
}

export async function filterReversed(manager: EntityManager, entries: readonly Entry[]): Promise<Entry[]> {
  if (entries.length === 0) return [];
  const rows = await manager.query<{ ordinality: string }[]>(
    `SELECT ordinality FROM unnest($1::text[], $2::bigint[], $3::bigint[])
       WITH ORDINALITY AS target (account, target_sequence, target_ordinal)
     WHERE (
       SELECT true FROM processed_events
       WHERE account_id = account AND reversed_sequence = target_sequence AND reversed_ordinal = target_ordinal
     )`,
    [
      arrayOf('text', entries, ({ event }) => event.accountId),
      arrayOf('count', entries, ({ sequence }) => sequence),
      arrayOf('count', entries, ({ ordinal }) => ordinal),
    ],
  );
  return rows.map(({ ordinality }) => entries[Number(ordinality) - 1] as Entry);
}

function rangeArrays(ranges: readonly SequenceRange[]): Buffer[] {
  return [
    arrayOf('text', ranges, ({ accountId }) => accountId),
    arrayOf('count', ranges, ({ first }) => first),
    arrayOf('count', ranges, ({ last }) => last),
  ];
}
