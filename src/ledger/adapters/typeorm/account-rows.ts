import type { AccountState } from '../../domain/account.js';
import type { AccountRow } from './rows.js';

export const STATE_COLUMNS = [
  ...['account_id', 'currency', 'balance_minor', 'overdraft_minor', 'held_minor', 'frozen', 'sequence'],
  ...['ordinal', 'opened_sequence', 'drift_minor', 'entry_count', 'parked_events', 'draining'],
];

export function stateOf(row: Omit<AccountRow, 'gap_since'>): AccountState {
  return {
    accountId: row.account_id,
    currency: row.currency,
    balanceMinor: BigInt(row.balance_minor),
    overdraftMinor: BigInt(row.overdraft_minor),
    heldMinor: BigInt(row.held_minor),
    frozen: row.frozen,
    sequence: Number(row.sequence),
    ordinal: Number(row.ordinal),
    openedSequence: row.opened_sequence === null ? null : Number(row.opened_sequence),
    driftMinor: BigInt(row.drift_minor),
    entryCount: Number(row.entry_count),
    parkedEvents: Number(row.parked_events),
    draining: row.draining,
  };
}
