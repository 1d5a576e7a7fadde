import type { AccountEvent, Arrival } from './account-event.js';
import type { DeclineReason } from './funds.js';

/** A place in an account's history. Places sort in the order applied. */
export interface Place {
  /** The last number applied. */
  readonly sequence: number;
  /** 0 for the event with that number, then 1, 2, … for the unnumbered events after it. */
  readonly ordinal: number;
}

export const START: Place = { sequence: 0, ordinal: 0 };

export interface Entry extends Arrival, Place {
  /** Null when posted. */
  readonly reason: DeclineReason | null;
  readonly balanceAfterMinor: bigint;
}

export function placeAfter(last: Place, event: AccountEvent): Place {
  return event.sequence === null
    ? { sequence: last.sequence, ordinal: last.ordinal + 1 }
    : { sequence: last.sequence + 1, ordinal: 0 };
}

export function outcomeOf({ reason }: Pick<Entry, 'reason'>): 'posted' | 'declined' {
  return reason === null ? 'posted' : 'declined';
}
