import type { Arrival } from './account-event.js';
import { driftOf, type Entry, type Place, placeAfter } from './entry.js';
import { decide, type Funds, type Target } from './funds.js';
import { heldBy, type Hold, holdAfter } from './hold.js';

/** What an account's entries add up to. */
export interface Standing extends Funds, Place {
  /** The number of its `open`, if it has one. */
  readonly openedSequence: number | null;
  /** At the last entry that came with an expected balance. */
  readonly driftMinor: bigint;
  readonly entryCount: number;
}

export const NO_ENTRIES: Standing = {
  currency: null,
  balanceMinor: 0n,
  overdraftMinor: 0n,
  heldMinor: 0n,
  frozen: false,
  sequence: 0,
  ordinal: 0,
  openedSequence: null,
  driftMinor: 0n,
  entryCount: 0,
};

export function hasNumberedEntries({ sequence, openedSequence }: Standing): boolean {
  return sequence > 0 || openedSequence !== null;
}

/** Makes entries of one account's events, which come to it once each and in their order. */
export class Book<Kept extends Standing = Standing> {
  readonly standing: { -readonly [Key in keyof Kept]: Kept[Key] };

  /** `holds` has every hold that the coming events name, and is kept up to date. */
  constructor(
    from: Kept,
    readonly holds: Map<string, Hold>,
  ) {
    this.standing = { ...from };
  }

  enter(arrival: Arrival, reusesEventId: boolean, target?: Target): Entry {
    const { event, source } = arrival;
    const { standing } = this;
    const hold = event.holdId === null ? undefined : this.holds.get(event.holdId);
    const decision = reusesEventId ? 'duplicate_event_id' : decide(standing, event, hold, target);
    const posted = typeof decision === 'bigint';
    if (posted) this.post(arrival, decision, hold);

    const { sequence, ordinal } = placeAfter(standing, event);
    standing.sequence = sequence;
    standing.ordinal = ordinal;
    standing.entryCount++;
    if (event.type === 'open') standing.openedSequence = sequence;

    const driftMinor = driftOf(event, standing.balanceMinor);
    const driftChanged = driftMinor !== null && driftMinor !== standing.driftMinor;
    if (driftChanged) standing.driftMinor = driftMinor;
    return {
      event,
      source,
      sequence,
      ordinal,
      reason: posted ? null : decision,
      changeMinor: posted ? decision : 0n,
      balanceAfterMinor: standing.balanceMinor,
      driftChanged,
      reversed: posted && target ? target : null,
    };
  }

  private post(arrival: Arrival, changeMinor: bigint, hold: Hold | undefined): void {
    const { type, currency, amountMinor, holdId } = arrival.event;
    const standing: Book['standing'] = this.standing;
    standing.balanceMinor += changeMinor;
    standing.currency ??= currency;
    if (type === 'limit') standing.overdraftMinor = amountMinor as bigint;
    if (type === 'freeze' || type === 'unfreeze') standing.frozen = type === 'freeze';
    if (holdId === null) return;
    const after = holdAfter(hold, arrival);
    standing.heldMinor += heldBy(after) - heldBy(hold);
    if (after) this.holds.set(holdId, after);
  }
}
