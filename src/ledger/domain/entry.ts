import type { AccountEvent, Arrival } from './account-event.js';

/** In order of precedence. */
export const DECLINE_REASONS = [
  'duplicate_event_id',
  'currency_mismatch',
  'hold_exists',
  'account_frozen',
  'insufficient_funds',
  'unknown_hold',
  'hold_closed',
  'exceeds_hold',
  'not_reversible',
  'already_reversed',
  'balance_overflow',
] as const;
export type DeclineReason = (typeof DECLINE_REASONS)[number];

/** A place in an account's history. Places sort in the order applied. */
export interface Place {
  /** The last number applied. */
  readonly sequence: number;
  /** 0 for the event with that number, then 1, 2, … for the unnumbered events after it. */
  readonly ordinal: number;
}

export interface Entry extends Arrival, Place {
  /** Null when posted. */
  readonly reason: DeclineReason | null;
  /** What the entry added to the balance. */
  readonly changeMinor: bigint;
  readonly balanceAfterMinor: bigint;
  /** Its drift differs from the last one that the account had. */
  readonly driftChanged: boolean;
  /** The entry that a posted reversal undid. */
  readonly reversed: Place | null;
}

export function placeAfter(last: Place, { sequence, type }: AccountEvent): Place {
  // An open at 0 follows the unnumbered events that prepare for it.
  if (sequence === null || sequence === 0) return { sequence: last.sequence, ordinal: last.ordinal + 1 };
  return { sequence: type === 'open' ? sequence : last.sequence + 1, ordinal: 0 };
}

export function placeKey({ sequence, ordinal }: Place): string {
  return `${sequence}.${ordinal}`;
}

export function outcomeOf({ reason }: Pick<Entry, 'reason'>): 'posted' | 'declined' {
  return reason === null ? 'posted' : 'declined';
}

/** Our balance minus the source's, if it sent its own. */
export function driftOf({ expectedBalanceMinor }: AccountEvent, balanceMinor: bigint): bigint | null {
  return expectedBalanceMinor === null ? null : balanceMinor - expectedBalanceMinor;
}
