import type { AccountState } from '../../domain/account.js';
import type { AccountRow } from './rows.js';

export const STATE_COLUMNS =
  'account_id, currency, balance_minor, sequence, ordinal, parked_events, draining';

export function stateOf(row: Omit<AccountRow, 'gap_since'>): AccountState {
  return {
    accountId: row.account_id,
    currency: row.currency,
    balanceMinor: BigInt(row.balance_minor),
    sequence: Number(row.sequence),
    ordinal: Number(row.ordinal),
    parkedEvents: Number(row.parked_events),
    draining: row.draining,
  };
}
