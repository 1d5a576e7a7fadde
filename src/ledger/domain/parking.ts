import type { AccountEvent, Arrival } from './account-event.js';

const NONE: readonly Arrival[] = [];

/** The events of one account that came early. There may be millions, so only some are loaded. */
export class Parking {
  private loaded: Map<number, Arrival> | undefined;
  private unsaved: Arrival[] | undefined;
  private lowestByEventId: Map<string, AccountEvent> | undefined;

  /** Every stored event up to the number `loadedThrough` is known here. */
  constructor(
    private notLoaded: number,
    private readonly loadedThrough: number,
  ) {}

  get size(): number {
    return this.notLoaded + (this.loaded?.size ?? 0);
  }

  /** Parked since the account was loaded, and still waiting. */
  get newlyParked(): readonly Arrival[] {
    return this.unsaved?.filter(({ event }) => this.at(event.sequence as number)) ?? NONE;
  }

  recall(arrival: Arrival): void {
    const sequence = arrival.event.sequence as number;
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

  at(sequence: number): AccountEvent | undefined {
    return this.loaded?.get(sequence)?.event;
  }

  /** The parked event that will own this id. Once one is taken, the history answers for its id. */
  withEventId(eventId: string): AccountEvent | undefined {
    // Only unnumbered events ask, so most accounts never pay for this index.
    if (!this.lowestByEventId) {
      this.lowestByEventId = new Map();
      for (const [sequence, { event }] of this.loaded ?? []) this.index(sequence, event);
    }
    return this.lowestByEventId.get(eventId);
  }

  mayHideEventAt(sequence: number): boolean {
    return this.notLoaded > 0 && sequence > this.loadedThrough;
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
