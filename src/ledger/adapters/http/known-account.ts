import { Problem } from '../../../platform/http/problem.js';
import type { AccountSummary, LedgerQueries } from '../../application/ledger-queries.js';

export const UNKNOWN_ACCOUNT = 'No valid event has named this account.';

export async function knownAccount(queries: LedgerQueries, accountId: string): Promise<AccountSummary> {
  const account = await queries.account(accountId);
  if (!account) throw new Problem(404, 'account_not_found', UNKNOWN_ACCOUNT);
  return account;
}
