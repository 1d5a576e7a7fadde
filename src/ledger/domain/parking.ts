import type { AccountEvent, Arrival } from './account-event.js';

const NONE: readonly Arrival[] = [];

/** The events of one account that came early. There may be millions, so only some are loaded. */
export class Parking {
  private loaded: Map<number, Arrival> | undefined;
  private unsaved: Arrival[] | undefined;
  /** Those that an `open` has made needless. Each still owns its id, or an unnumbered copy would be added again. */
  private absorbed: Arrival[] | undefined;
  private lowestByEventId: Map<string, AccountEvent> | undefined;

  /** Every stored event up to the number `loadedThrough` is known here. */
  constructor(
    private notLoaded: number,
    private readonly loadedThrough: number,
  ) {}

  get size(): number {
    return this.notLoaded + (this.loaded?.size ?? 0);
  }

  /** Parked since the account was loaded, and still to be kept. */
  get newlyParked(): readonly Arrival[] {
    if (!this.unsaved) return NONE;
    const absorbed = new Set(this.absorbed);
    return this.unsaved.filter(
      (arrival) => this.at(arrival.event.sequence as number) ?? absorbed.has(arrival),
    );
  }

  recall(arrival: Arrival, openedSequence: number): void {
    const sequence = arrival.event.sequence as number;
    if (sequence <= openedSequence) return this.absorb(arrival);
    if (this.at(sequence)) return;
    this.notLoaded--;
    this.add(sequence, arrival);
  }

  park(sequence: number, arrival: Arrival): void {
    this.add(sequence, arrival);
    (this.unsaved ??= []).push(arrival);
  }

  take(sequence: number): Arrival | undefined {
    const arrival = this.loaded?.get(sequence);
    if (arrival) this.loaded?.delete(sequence);
    return arrival;
  }

  /** Stops waiting with the events up to a number, of which storage has `storedCount`. */
  absorbThrough(last: number, storedCount: number): void {
    const unsaved = this.newlyParked.filter(({ event }) => (event.sequence as number) <= last).length;
    const remaining = this.size - unsaved - storedCount;
    for (const sequence of this.loaded?.keys() ?? [])
      if (sequence <= last) this.absorb(this.take(sequence) as Arrival);
    this.notLoaded = remaining - (this.loaded?.size ?? 0);
  }

  at(sequence: number): AccountEvent | undefined {
    return this.loaded?.get(sequence)?.event;
  }

  /** The parked event that will own this id. Once one is taken, the history answers for its id. */
  withEventId(eventId: string): AccountEvent | undefined {
    // Only unnumbered events ask, so most accounts never pay for this index.
    if (!this.lowestByEventId) {
      this.lowestByEventId = new Map();
      for (const { event } of this.absorbed ?? []) this.index(event.sequence as number, event);
      for (const [sequence, { event }] of this.loaded ?? []) this.index(sequence, event);
    }
    return this.lowestByEventId.get(eventId);
  }

  mayHideEventAt(sequence: number): boolean {
    return this.notLoaded > 0 && sequence > this.loadedThrough;
  }

  private absorb(arrival: Arrival): void {
    if (arrival.event.eventId !== null) (this.absorbed ??= []).push(arrival);
  }

  private add(sequence: number, arrival: Arrival): void {
    (this.loaded ??= new Map()).set(sequence, arrival);
    if (this.lowestByEventId) this.index(sequence, arrival.event);
  }

  private index(sequence: number, event: AccountEvent): void {
    if (event.eventId !== null && sequence < (this.withEventId(event.eventId)?.sequence ?? Infinity)) {
      this.lowestByEventId?.set(event.eventId, event);
    }
  }
}
