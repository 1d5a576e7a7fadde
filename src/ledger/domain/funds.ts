import { type AccountEvent, MAX_MINOR, MIN_MINOR } from './account-event.js';

/** In order of precedence. */
export const DECLINE_REASONS = [
  'duplicate_event_id',
  'currency_mismatch',
  'insufficient_funds',
  'balance_overflow',
] as const;
export type DeclineReason = (typeof DECLINE_REASONS)[number];

export interface Funds {
  readonly currency: string | null;
  readonly balanceMinor: bigint;
}

export const NO_FUNDS: Funds = { currency: null, balanceMinor: 0n };

/** The funds after an event whose turn has come, or why it is declined. */
export function post(funds: Funds, event: AccountEvent, reusesEventId: boolean): Funds | DeclineReason {
  const { type, amountMinor, currency } = event;
  if (reusesEventId) return 'duplicate_event_id';
  if (amountMinor === null) return funds;
  if (funds.currency !== null && currency !== funds.currency) return 'currency_mismatch';
  if (type === 'debit' && !event.force && amountMinor > funds.balanceMinor) return 'insufficient_funds';

  const balanceMinor = type === 'debit' ? funds.balanceMinor - amountMinor : funds.balanceMinor + amountMinor;
  return balanceMinor > MAX_MINOR || balanceMinor < MIN_MINOR
    ? 'balance_overflow'
    : { currency, balanceMinor };
}
