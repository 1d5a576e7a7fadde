import type { QueryRunner } from 'typeorm';
import { arrayOf } from '../../../platform/postgres/binary-rows.js';
import { copyRows, type CopyTarget } from '../../../platform/postgres/copy.js';
import type { AccountChange, AccountState } from '../../domain/account.js';
import { STATE_COLUMNS } from './account-rows.js';
import { entryTarget, parkedTarget } from './event-rows.js';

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
  // In order of account, consecutive rows land on the same pages of both indexes.
  await copyRows(
    runner,
    entryTarget,
    sorted.map(({ newEntries }) => newEntries),
  );
}

const accountTarget: CopyTarget<AccountChange> = {
  table: 'accounts',
  columns: [...STATE_COLUMNS.split(', '), 'gap_since'],
  write(out, { state }) {
    out.text(state.accountId);
    out.text(state.currency);
    out.bigint(state.balanceMinor);
    out.count(state.sequence);
    out.count(state.ordinal);
    out.count(state.parkedEvents);
    out.boolean(state.draining);
    out.timestamp(state.parkedEvents > 0 ? Date.now() : null);
  },
};

async function update(runner: QueryRunner, states: readonly AccountState[]): Promise<void> {
  if (states.length === 0) return;
  await runner.query(
    `UPDATE accounts AS old SET
       currency = new.currency, balance_minor = new.balance_minor, sequence = new.sequence, ordinal = new.ordinal,
       parked_events = new.parked_events, draining = new.draining,
       gap_since = CASE
         WHEN new.parked_events = 0 THEN NULL
         WHEN new.sequence = old.sequence THEN coalesce(old.gap_since, now())
         ELSE now() END
     FROM unnest($1::text[], $2::text[], $3::bigint[], $4::bigint[], $5::bigint[], $6::bigint[], $7::boolean[])
       AS new (${STATE_COLUMNS})
     WHERE old.account_id = new.account_id`,
    [
      arrayOf('text', states, ({ accountId }) => accountId),
      arrayOf('text', states, ({ currency }) => currency),
      arrayOf('bigint', states, ({ balanceMinor }) => balanceMinor),
      arrayOf('count', states, ({ sequence }) => sequence),
      arrayOf('count', states, ({ ordinal }) => ordinal),
      arrayOf('count', states, ({ parkedEvents }) => parkedEvents),
      arrayOf('boolean', states, ({ draining }) => draining),
    ],
  );
}

async function removeDrained(runner: QueryRunner, changes: readonly AccountChange[]): Promise<void> {
  const drained = changes.filter(
    ({ stored, state }) => stored?.parkedEvents !== 0 && stored?.sequence !== state.sequence,
  );
  if (drained.length === 0) return;
  await runner.query(
    `DELETE FROM parked_events USING unnest($1::text[], $2::bigint[], $3::bigint[]) AS drained (account, was, now)
     WHERE account_id = account AND sequence > was AND sequence <= now`,
    [
      arrayOf('text', drained, ({ state }) => state.accountId),
      arrayOf('count', drained, ({ stored }) => stored?.sequence ?? 0),
      arrayOf('count', drained, ({ state }) => state.sequence),
    ],
  );
}
