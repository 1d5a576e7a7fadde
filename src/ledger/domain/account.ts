import { type AccountEvent, type Arrival, firstDifference } from './account-event.js';
import { Book, hasNumberedEntries, NO_ENTRIES, type Standing } from './book.js';
import { type Entry, outcomeOf, type Place } from './entry.js';
import { History } from './history.js';
import type { Hold, OpenHold } from './hold.js';
import { Parking } from './parking.js';

export interface AccountState extends Standing {
  readonly accountId: string;
  readonly parkedEvents: number;
  /** The gap has closed, but more events were parked behind it than one transaction takes. */
  readonly draining: boolean;
}

export const REFUSAL_REASONS = ['conflict', 'already_open'] as const;

/** Why a valid event goes to the quarantine. */
export interface Refusal {
  readonly reason: (typeof REFUSAL_REASONS)[number];
  readonly detail: string;
}

/** `deferred`: not decided, since its place is after a drain that is unfinished. Offer it again. */
export type Receipt = 'posted' | 'declined' | 'parked' | 'duplicate' | 'deferred' | Refusal;

/** An account as it is stored, with what of its past the coming arrivals may meet. */
export interface Recalled {
  readonly accountId: string;
  /** Null for an account that has had no valid event. */
  readonly stored: AccountState | null;
  readonly entered?: readonly Entry[];
  /** Those of `entered` that have been reversed. */
  readonly reversed?: readonly Place[];
  readonly holds?: ReadonlyMap<string, Hold>;
  readonly parked?: readonly Arrival[];
  /** From the next number up to this one, `parked` lacks nothing. */
  readonly parkedKnownThrough: number;
  /** How many parked events are at or below the number of a coming `open`. */
  readonly parkedWithinOpen?: number;
}

export interface AccountChange {
  readonly stored: AccountState | null;
  readonly state: AccountState;
  readonly newEntries: readonly Entry[];
  readonly newlyParked: readonly Arrival[];
  /** A hold that was captured in part is in both: as it was, and as it is. */
  readonly endedHolds: readonly OpenHold[];
  readonly newHolds: readonly OpenHold[];
}

/** Gives each event of one account its place, exactly once. It decides in memory, from what was recalled. */
export class Account {
  private readonly history = new History();
  private readonly book: Book<AccountState>;
  private readonly parking: Parking;
  private readonly newEntries: Entry[] = [];
  private deferring = false;

  constructor(private readonly recalled: Recalled) {
    const { accountId, stored, entered = [], reversed = [], parked = [], parkedKnownThrough } = recalled;
    const state = stored ?? { accountId, ...NO_ENTRIES, parkedEvents: 0, draining: false };
    this.book = new Book(state, new Map(recalled.holds));
    this.parking = new Parking(state.parkedEvents, parkedKnownThrough);
    for (const entry of entered) this.history.add(entry);
    for (const place of reversed) this.history.noteReversed(place);
    for (const arrival of parked) this.parking.recall(arrival, state.openedSequence ?? 0);
    this.drain();
  }

  receive(arrival: Arrival): Receipt {
    const { event } = arrival;
    const { sequence, openedSequence } = this.book.standing;
    if (this.deferring) return 'deferred';
    if (event.type === 'open') return this.open(arrival, event.sequence as number);
    // The opening amount already holds it.
    if (event.sequence !== null && event.sequence <= (openedSequence ?? 0)) return 'duplicate';

    const first = this.firstClaimTo(event);
    if (first) return compare(first, event);

    // Were it let into the middle of a drain, its place would depend on the size of transactions.
    if (event.sequence === null) return this.draining ? this.defer() : outcomeOf(this.enter(arrival));
    if (event.sequence <= sequence + 1) return this.enterAndDrain(arrival);
    this.parking.park(event.sequence, arrival);
    return 'parked';
  }

  /** What must be saved, if anything. */
  change(): AccountChange | null {
    const { stored, holds } = this.recalled;
    const { newEntries, draining, parking, book } = this;
    if (newEntries.length === 0 && parking.size === stored?.parkedEvents && draining === stored.draining)
      return null;
    const state = book.standing;
    state.parkedEvents = parking.size;
    state.draining = draining;

    const [endedHolds, newHolds]: [OpenHold[], OpenHold[]] = [[], []];
    for (const [holdId, hold] of book.holds) {
      const was = holds?.get(holdId);
      if (hold === was) continue;
      if (typeof was === 'object') endedHolds.push(was);
      if (typeof hold === 'object') newHolds.push(hold);
    }
    return { stored, state, newEntries, newlyParked: parking.newlyParked, endedHolds, newHolds };
  }

  private open(arrival: Arrival, sequence: number): Receipt {
    const { standing } = this.book;
    if (!hasNumberedEntries(standing)) {
      this.parking.absorbThrough(sequence, this.recalled.parkedWithinOpen ?? 0);
      return this.enterAndDrain(arrival);
    }
    if (sequence > standing.sequence && this.draining) return this.defer();

    const { event } = arrival;
    const entry = this.history.at(sequence);
    if (entry && firstDifference(entry.event, event) === null) return 'duplicate';
    const startsFromNothing = sequence === 0 && standing.openedSequence === null;
    const balanceMinor = startsFromNothing ? 0n : entry?.balanceAfterMinor;
    const currency = standing.currency ?? event.currency;
    if (balanceMinor === event.amountMinor && currency === event.currency) return 'duplicate';
    const known =
      balanceMinor === undefined
        ? `no balance at sequence ${sequence}`
        : `${balanceMinor} ${String(currency)} in minor units at sequence ${sequence}`;
    return { reason: 'already_open', detail: `the account already has numbered entries, and ${known}` };
  }

  private defer(): Receipt {
    this.deferring = true;
    return 'deferred';
  }

  private get draining(): boolean {
    return this.parking.mayHideEventAt(this.book.standing.sequence + 1);
  }

  private enterAndDrain(arrival: Arrival): Receipt {
    const entry = this.enter(arrival);
    this.drain();
    return outcomeOf(entry);
  }

  /** Applies the parked events that have become next, as far as they are loaded. */
  private drain(): void {
    for (let next; (next = this.parking.take(this.book.standing.sequence + 1));) this.enter(next);
  }

  private firstClaimTo({ sequence, eventId }: AccountEvent): AccountEvent | undefined {
    if (sequence === null) {
      return (
        this.history.withEventId(eventId as string)?.event ?? this.parking.withEventId(eventId as string)
      );
    }
    const last = this.book.standing.sequence;
    if (sequence > last) return this.parking.at(sequence);
    const entry = this.history.at(sequence);
    if (!entry)
      throw new Error(`Account ${this.recalled.accountId} is at ${last} but has no entry ${sequence}`);
    return entry.event;
  }

  private enter(arrival: Arrival): Entry {
    const { event } = arrival;
    const reusesEventId = event.eventId !== null && this.history.withEventId(event.eventId) !== undefined;
    const entry = this.book.enter(arrival, reusesEventId, this.history.targetOf(event));
    this.history.add(entry);
    this.newEntries.push(entry);
    return entry;
  }
}

function compare(first: AccountEvent, second: AccountEvent): 'duplicate' | Refusal {
  const field = firstDifference(first, second);
  if (field === null) return 'duplicate';
  const claim =
    second.sequence === null ? `eventId ${JSON.stringify(second.eventId)}` : `sequence ${second.sequence}`;
  return { reason: 'conflict', detail: `${claim} already belongs to an event with another ${field}` };
}
