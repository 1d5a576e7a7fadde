import { type AccountEvent, type Arrival, firstDifference } from './account-event.js';
import { type Entry, outcomeOf, type Place, placeAfter, START } from './entry.js';
import { type Funds, NO_FUNDS, post } from './funds.js';
import { type EnteredEvent, History } from './history.js';
import { Parking } from './parking.js';

export interface AccountState extends Funds, Place {
  readonly accountId: string;
  readonly parkedEvents: number;
  /** The gap has closed, but more events were parked behind it than one transaction takes. */
  readonly draining: boolean;
}

export interface Conflict {
  readonly detail: string;
}

/** `deferred`: not decided, since its place is after a drain that is unfinished. Offer it again. */
export type Receipt = 'posted' | 'declined' | 'parked' | 'duplicate' | 'deferred' | Conflict;

/** An account as it is stored, with those of its stored events that the coming arrivals may meet. */
export interface Recalled {
  readonly accountId: string;
  /** Null for an account that has had no valid event. */
  readonly stored: AccountState | null;
  readonly entered?: readonly EnteredEvent[];
  readonly parked?: readonly Arrival[];
  /** Up to this number, `parked` lacks nothing. */
  readonly parkedKnownThrough: number;
}

export interface AccountChange {
  readonly stored: AccountState | null;
  readonly state: AccountState;
  readonly newEntries: readonly Entry[];
  readonly newlyParked: readonly Arrival[];
}

/** Gives each event of one account its place, exactly once. It decides in memory, from what was recalled. */
export class Account {
  private readonly history = new History();
  private readonly parking: Parking;
  private readonly newEntries: Entry[] = [];
  private funds: Funds;
  private place: Place;
  private deferring = false;

  constructor(private readonly recalled: Recalled) {
    const { stored, entered = [], parked = [], parkedKnownThrough } = recalled;
    this.funds = stored ?? NO_FUNDS;
    this.place = stored ?? START;
    this.parking = new Parking(stored?.parkedEvents ?? 0, parkedKnownThrough);
    for (const entry of entered) this.history.add(entry);
    for (const arrival of parked) this.parking.recall(arrival);
    this.drain();
  }

  receive(arrival: Arrival): Receipt {
    const { event } = arrival;
    if (this.deferring) return 'deferred';

    const first = this.firstClaimTo(event);
    if (first) return compare(first, event);

    if (event.sequence === null) {
      // Were it let into the middle of a drain, its place would depend on the size of transactions.
      this.deferring = this.draining;
      return this.deferring ? 'deferred' : outcomeOf(this.enter(arrival));
    }
    if (event.sequence > this.place.sequence + 1) {
      this.parking.park(event.sequence, arrival);
      return 'parked';
    }
    const entry = this.enter(arrival);
    this.drain();
    return outcomeOf(entry);
  }

  /** What must be saved, if anything. */
  change(): AccountChange | null {
    const { accountId, stored } = this.recalled;
    const { newEntries, draining, parking } = this;
    if (newEntries.length === 0 && parking.size === stored?.parkedEvents && draining === stored.draining)
      return null;
    const { currency, balanceMinor } = this.funds;
    const { sequence, ordinal } = this.place;
    const state = {
      accountId,
      currency,
      balanceMinor,
      sequence,
      ordinal,
      parkedEvents: parking.size,
      draining,
    };
    return { stored, state, newEntries, newlyParked: parking.newlyParked };
  }

  private get draining(): boolean {
    return this.parking.mayHideEventAt(this.place.sequence + 1);
  }

  /** Applies the parked events that have become next, as far as they are loaded. */
  private drain(): void {
    for (let next; (next = this.parking.take(this.place.sequence + 1));) this.enter(next);
  }

  private firstClaimTo({ sequence, eventId }: AccountEvent): AccountEvent | undefined {
    if (sequence === null) {
      return this.history.withEventId(eventId as string) ?? this.parking.withEventId(eventId as string);
    }
    if (sequence > this.place.sequence) return this.parking.at(sequence);
    const entered = this.history.at(sequence);
    if (!entered)
      throw new Error(
        `Account ${this.recalled.accountId} is at ${this.place.sequence} but has no entry ${sequence}`,
      );
    return entered;
  }

  private enter({ event, source }: Arrival): Entry {
    const reusesEventId = event.eventId !== null && this.history.withEventId(event.eventId) !== undefined;
    const result = post(this.funds, event, reusesEventId);
    const reason = typeof result === 'string' ? result : null;
    if (typeof result !== 'string') this.funds = result;

    this.history.add({ event, ownsEventId: !reusesEventId });

    const { sequence, ordinal } = (this.place = placeAfter(this.place, event));
    const entry = { event, source, sequence, ordinal, reason, balanceAfterMinor: this.funds.balanceMinor };
    this.newEntries.push(entry);
    return entry;
  }
}

function compare(first: AccountEvent, second: AccountEvent): 'duplicate' | Conflict {
  const field = firstDifference(first, second);
  if (field === null) return 'duplicate';
  const claim =
    second.sequence === null ? `eventId ${JSON.stringify(second.eventId)}` : `sequence ${second.sequence}`;
  return { detail: `${claim} already belongs to an event with another ${field}` };
}
