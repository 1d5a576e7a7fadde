import { type AccountEvent, MAX_MINOR, MIN_MINOR } from './account-event.js';
import type { DeclineReason, Entry, Place } from './entry.js';
import type { Hold } from './hold.js';

export interface Funds {
  readonly currency: string | null;
  readonly balanceMinor: bigint;
  readonly overdraftMinor: bigint;
  /** What remains of all open holds. */
  readonly heldMinor: bigint;
  readonly frozen: boolean;
}

/** The earlier entry that a reversal names. */
export interface Target extends Place, Pick<Entry, 'reason' | 'changeMinor'> {
  readonly type: AccountEvent['type'];
  readonly isReversed: boolean;
}

export function availableOf({ balanceMinor, overdraftMinor, heldMinor }: Funds): bigint {
  return balanceMinor + overdraftMinor - heldMinor;
}

/** What an event whose turn has come adds to the balance, or why it is declined. */
export function decide(
  funds: Funds,
  event: AccountEvent,
  hold: Hold | undefined,
  target: Target | undefined,
): bigint | DeclineReason {
  if (event.currency !== null && event.currency !== (funds.currency ?? event.currency))
    return 'currency_mismatch';
  const change = decideByType(funds, event, hold, target);
  if (typeof change === 'string') return change;
  const balanceMinor = funds.balanceMinor + change;
  return balanceMinor > MAX_MINOR || balanceMinor < MIN_MINOR ? 'balance_overflow' : change;
}

function decideByType(
  funds: Funds,
  event: AccountEvent,
  hold: Hold | undefined,
  target: Target | undefined,
): bigint | DeclineReason {
  const amountMinor = event.amountMinor ?? 0n;
  switch (event.type) {
    case 'credit':
    case 'open':
      return amountMinor;
    case 'debit':
      return (event.force ? null : refuseSpending(funds, amountMinor)) ?? -amountMinor;
    case 'hold':
      if (hold) return 'hold_exists';
      return (event.force ? null : refuseSpending(funds, amountMinor)) ?? 0n;
    case 'capture':
      return (event.force ? null : refuseTaking(hold, amountMinor)) ?? -amountMinor;
    case 'release':
      return refuseTaking(hold, 0n) ?? 0n;
    case 'reversal':
      if (!target || !isReversible(target)) return 'not_reversible';
      return target.isReversed ? 'already_reversed' : -target.changeMinor;
    case 'skip':
    case 'limit':
    case 'freeze':
    case 'unfreeze':
      return 0n;
  }
}

function refuseSpending(funds: Funds, amountMinor: bigint): DeclineReason | null {
  if (funds.frozen) return 'account_frozen';
  return amountMinor > availableOf(funds) ? 'insufficient_funds' : null;
}

function refuseTaking(hold: Hold | undefined, amountMinor: bigint): DeclineReason | null {
  if (!hold) return 'unknown_hold';
  if (hold === 'closed') return 'hold_closed';
  return amountMinor > hold.remainingMinor ? 'exceeds_hold' : null;
}

function isReversible({ type, reason }: Target): boolean {
  return reason === null && (type === 'credit' || type === 'debit' || type === 'capture');
}
