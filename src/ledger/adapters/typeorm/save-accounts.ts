import type { QueryRunner } from 'typeorm';
import { arrayOf } from '../../../platform/postgres/binary-rows.js';
import { copyRows, type CopyTarget } from '../../../platform/postgres/copy.js';
import type { AccountChange, AccountState } from '../../domain/account.js';
import { STATE_COLUMNS } from './account-rows.js';
import { markCheckpoints } from './checkpoints.js';
import { entryTarget, parkedTarget } from './event-rows.js';
import { saveHolds } from './hold-rows.js';

export async function saveAccounts(runner: QueryRunner, changes: readonly AccountChange[]): Promise<void> {
  // Inserting a new account is what locks it, so that comes first, and in one order for every transaction.
  const sorted = changes.toSorted((a, b) => (a.state.accountId < b.state.accountId ? -1 : 1));
  const created = sorted.filter(({ stored }) => stored === null);
  await copyRows(runner, accountTarget, [created]);

  const updated = sorted.filter(({ stored }) => stored !== null);
  await update(
    runner,
    updated.map(({ state }) => state),
  );
  await removeDrained(runner, updated);
  await copyRows(
    runner,
    parkedTarget,
    sorted.map(({ newlyParked }) => newlyParked),
  );
  await saveHolds(runner, sorted);
  await markCheckpoints(runner, sorted);
  // In order of account, consecutive rows land on the same pages of both indexes.
  await copyRows(
    runner,
    entryTarget,
    sorted.map(({ newEntries }) => newEntries),
  );
}

const accountTarget: CopyTarget<AccountChange> = {
  table: 'accounts',
  columns: [...STATE_COLUMNS, 'gap_since'],
  write(out, { state }) {
    out.text(state.accountId);
    out.text(state.currency);
    out.bigint(state.balanceMinor);
    out.bigint(state.overdraftMinor);
    out.numeric(state.heldMinor);
    out.boolean(state.frozen);
    out.count(state.sequence);
    out.count(state.ordinal);
    out.count(state.openedSequence);
    out.numeric(state.driftMinor);
    out.count(state.entryCount);
    out.count(state.parkedEvents);
    out.boolean(state.draining);
    out.timestamp(state.parkedEvents > 0 ? Date.now() : null);
  },
};

async function update(runner: QueryRunner, states: readonly AccountState[]): Promise<void> {
  if (states.length === 0) return;
  await runner.query(
    `UPDATE accounts AS old SET
       ${STATE_COLUMNS.slice(1)
         .map((column) => `${column} = new.${column}`)
         .join()},
       gap_since = CASE
         WHEN new.parked_events = 0 THEN NULL
         WHEN new.sequence = old.sequence THEN coalesce(old.gap_since, now())
         ELSE now() END
     FROM unnest($1::text[], $2::text[], $3::bigint[], $4::bigint[], $5::numeric[], $6::boolean[], $7::bigint[],
       $8::bigint[], $9::bigint[], $10::numeric[], $11::bigint[], $12::bigint[], $13::boolean[])
       AS new (${STATE_COLUMNS.join()})
     WHERE old.account_id = new.account_id`,
    [
      arrayOf('text', states, ({ accountId }) => accountId),
      arrayOf('text', states, ({ currency }) => currency),
      arrayOf('bigint', states, ({ balanceMinor }) => balanceMinor),
      arrayOf('bigint', states, ({ overdraftMinor }) => overdraftMinor),
      arrayOf('numeric', states, ({ heldMinor }) => heldMinor),
      arrayOf('boolean', states, ({ frozen }) => frozen),
      arrayOf('count', states, ({ sequence }) => sequence),
      arrayOf('count', states, ({ ordinal }) => ordinal),
      arrayOf('count', states, ({ openedSequence }) => openedSequence),
      arrayOf('numeric', states, ({ driftMinor }) => driftMinor),
      arrayOf('count', states, ({ entryCount }) => entryCount),
      arrayOf('count', states, ({ parkedEvents }) => parkedEvents),
      arrayOf('boolean', states, ({ draining }) => draining),
    ],
  );
}

/** Those within an `open` stay if they have an id, which they go on owning. */
async function removeDrained(runner: QueryRunner, changes: readonly AccountChange[]): Promise<void> {
  const drained = changes.filter(
    ({ stored, state }) => stored?.parkedEvents !== 0 && stored?.sequence !== state.sequence,
  );
  if (drained.length === 0) return;
  await runner.query(
    `DELETE FROM parked_events USING unnest($1::text[], $2::bigint[], $3::bigint[], $4::bigint[])
       AS drained (account, was, now, opened)
     WHERE account_id = account AND sequence > was AND sequence <= now AND (sequence > opened OR event_id IS NULL)`,
    [
      arrayOf('text', drained, ({ state }) => state.accountId),
      arrayOf('count', drained, ({ stored }) => stored?.sequence ?? 0),
      arrayOf('count', drained, ({ state }) => state.sequence),
      arrayOf('count', drained, ({ state }) => state.openedSequence ?? 0),
    ],
  );
}
