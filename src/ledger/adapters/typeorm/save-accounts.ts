import type { QueryRunner } from 'typeorm';
import { copyRows, type CopyTarget } from '../../../platform/postgres/copy.js';
import type { Account, AccountState } from '../../domain/account.js';
import { STATE_COLUMNS } from './account-rows.js';
import { entryTarget, parkedTarget } from './event-rows.js';

export async function saveAccounts(runner: QueryRunner, accounts: readonly Account[]): Promise<void> {
  // Inserting a new account is what locks it, so that comes first, and in one order for every transaction.
  const created = accounts.filter(({ stored }) => stored === null).sort((a, b) => (a.id < b.id ? -1 : 1));
  await copyRows(runner, accountTarget, created);

  const updated = accounts.filter(({ stored }) => stored !== null);
  await update(runner, updated);
  await removeDrained(runner, updated);
  await copyRows(
    runner,
    parkedTarget,
    accounts.flatMap(({ parking }) => [...parking.newlyParked]),
  );
  // Grouped by account, consecutive rows land on the same pages of both indexes.
  await copyRows(
    runner,
    entryTarget,
    accounts.flatMap(({ newEntries }) => newEntries),
  );
}

const accountTarget: CopyTarget<Account> = {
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

async function update(runner: QueryRunner, accounts: readonly Account[]): Promise<void> {
  if (accounts.length === 0) return;
  const states = accounts.map(({ state }) => state);
  const column = (name: keyof AccountState): unknown[] => states.map((state) => state[name]);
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
    (
      ['accountId', 'currency', 'balanceMinor', 'sequence', 'ordinal', 'parkedEvents', 'draining'] as const
    ).map(column),
  );
}

async function removeDrained(runner: QueryRunner, accounts: readonly Account[]): Promise<void> {
  const drained = accounts.filter(
    ({ stored, newEntries }) => stored?.parkedEvents !== 0 && newEntries.length > 0,
  );
  if (drained.length === 0) return;
  await runner.query(
    `DELETE FROM parked_events USING unnest($1::text[], $2::bigint[], $3::bigint[]) AS drained (account, was, now)
     WHERE account_id = account AND sequence > was AND sequence <= now`,
    [
      drained.map(({ id }) => id),
      drained.map(({ stored }) => stored?.sequence),
      drained.map(({ state }) => state.sequence),
    ],
  );
}
