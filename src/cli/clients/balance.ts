import { formatMajor } from '../../kernel/currencies.js';
import type { BalanceView } from '../../ledger/adapters/http/balance-view.js';
import { ApiError, printable } from '../api-client.js';
import { type Column, tableOf, write } from './output.js';
import { accountPath, connect, having, withQuery } from './requests.js';

export interface BalanceOptions {
  readonly at?: string;
  readonly atSequence?: number;
  readonly minSequence?: number;
  readonly waitMs?: number;
  readonly json?: true;
}

/** These say nothing of the other accounts. */
const ACCOUNT_FAULTS = ['account_not_found', 'before_open', 'sequence_not_reached'];

export async function balance(
  accountIds: readonly string[],
  { json, ...query }: BalanceOptions,
): Promise<void> {
  const client = connect();
  const accounts: BalanceView[] = [];
  for (const accountId of accountIds) {
    try {
      const path = withQuery(`${accountPath(accountId)}/balance`, query);
      accounts.push(having('balanceMinor', await client.get<BalanceView>(path)));
    } catch (error) {
      if (!(error instanceof ApiError && ACCOUNT_FAULTS.includes(error.code ?? ''))) throw error;
      console.error(`${printable(accountId)}: ${error.message}`);
      process.exitCode = 1;
    }
  }
  if (accounts.length === 0) return;
  const isPast = query.at !== undefined || query.atSequence !== undefined;
  const lines = json
    ? accounts.map((account) => JSON.stringify(account))
    : tableOf(isPast ? BALANCE : [...BALANCE, ...PRESENT], accounts);
  await write(`${lines.join('\n')}\n`);
}

const BALANCE: Column<BalanceView>[] = [
  { title: 'account', cell: ({ accountId }) => accountId },
  { title: 'currency', cell: ({ currency }) => currency },
  { title: 'balance', isFigure: true, cell: (account) => amount(account.balanceMinor, account) },
];

const PRESENT: Column<BalanceView>[] = [
  { title: 'available', isFigure: true, cell: (account) => amount(account.availableMinor, account) },
  { title: 'sequence', isFigure: true, cell: ({ sequence }) => sequence },
  { title: 'attention', cell: attention },
];

/** With the decimals of the account's `balance`: only the service knows its EXTRA_CURRENCIES. */
function amount(minor: string | null, { balance }: BalanceView): string | null {
  if (minor === null) return null;
  if (balance === null) return `${minor} minor units`;
  return formatMajor(BigInt(minor), balance.split('.')[1]?.length ?? 0);
}

function attention({ frozen, gap, quarantinedEvents }: BalanceView): string | null {
  const notes = [
    frozen && 'frozen',
    gap && `waits for ${gap.missingSequence} with ${gap.parkedEvents} parked`,
    quarantinedEvents > 0 && `${quarantinedEvents} quarantined`,
  ];
  return notes.filter((note) => typeof note === 'string').join(', ') || null;
}
