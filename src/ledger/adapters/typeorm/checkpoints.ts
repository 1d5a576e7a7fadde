import type { QueryRunner } from 'typeorm';
import { copyRows, type CopyTarget } from '../../../platform/postgres/copy.js';
import type { Database } from '../../../platform/postgres/database.js';
import type { AccountChange } from '../../domain/account.js';
import type { Entry } from '../../domain/entry.js';

/*
 * An index of entries by time would slow every write. Instead an account's entries, in the order applied, are cut
 * into stretches of equal length. A checkpoint is named by the last place of its stretch, and holds the stretch's
 * times in order with the running sum at each. Entries never change, so neither does a checkpoint, and a backdated
 * entry only falls in a later one.
 */

/** Stored checkpoints depend on this. Changing it takes a migration. */
export const STRETCH_ENTRIES = 2048;
const FILLED_PER_TRANSACTION = 32;

/** The entries of the stretch that ends at the place of the row `end`. */
export function stretchEntries(end: string, length: number | string = STRETCH_ENTRIES): string {
  return `SELECT * FROM processed_events
    WHERE account_id = ${end}.account_id AND (sequence, ordinal) <= (${end}.sequence, ${end}.ordinal)
    ORDER BY sequence DESC, ordinal DESC LIMIT ${length}`;
}

export const SUMMARY_COLUMNS =
  'first_occurred_at, last_occurred_at, first_recorded_at, last_recorded_at, total_minor, times, sums';

/** What those columns should hold for the current row of `checkpoints`. */
export const SUMMARY = `
  SELECT min(occurred_at), max(occurred_at), min(recorded_at), max(recorded_at), sum(change_minor),
    array_agg(occurred_at ORDER BY occurred_at), array_agg(running ORDER BY occurred_at)
  FROM (
    SELECT occurred_at, recorded_at, change_minor, sum(change_minor) OVER (ORDER BY occurred_at) AS running
    FROM (${stretchEntries('checkpoints')}) AS stretch
  ) AS timed`;

/** With an account's average size in mind, the planner would read all of a large one and sort it. */
export const WALK_INDEXES =
  'SET LOCAL enable_bitmapscan = off; SET LOCAL enable_seqscan = off; SET LOCAL jit = off';

/** Gives each stretch that is now complete an empty checkpoint. */
export function markCheckpoints(runner: QueryRunner, changes: readonly AccountChange[]): Promise<void> {
  const ends: Entry[] = [];
  for (const { stored, newEntries } of changes) {
    const first = STRETCH_ENTRIES - 1 - ((stored?.entryCount ?? 0) % STRETCH_ENTRIES);
    for (let at = first; at < newEntries.length; at += STRETCH_ENTRIES) ends.push(newEntries[at] as Entry);
  }
  return copyRows(runner, checkpointTarget, [ends]);
}

const checkpointTarget: CopyTarget<Entry> = {
  table: 'checkpoints',
  columns: ['account_id', 'sequence', 'ordinal'],
  write(out, entry) {
    out.text(entry.event.accountId);
    out.count(entry.sequence);
    out.count(entry.ordinal);
  },
};

/** Fills some empty checkpoints. False once none is left. */
export function fillCheckpoints(database: Database): Promise<boolean> {
  return database.transaction(async (runner) => {
    await runner.query(WALK_INDEXES);
    const { affected } = await runner.query(
      `UPDATE checkpoints SET (${SUMMARY_COLUMNS}) = (${SUMMARY}) WHERE ctid = ANY (ARRAY(
         SELECT ctid FROM checkpoints WHERE times IS NULL LIMIT $1 FOR UPDATE SKIP LOCKED
       ))`,
      [FILLED_PER_TRANSACTION],
      true,
    );
    return affected === FILLED_PER_TRANSACTION;
  });
}
