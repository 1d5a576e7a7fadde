import type { AccountEvent } from './account-event.js';

export interface EnteredEvent {
  readonly event: AccountEvent;
  /** An `eventId` belongs to the first entry that had it. */
  readonly ownsEventId: boolean;
}

/** The entries of one account that a decision may need: those recalled from storage, and those just made. */
export class History {
  private readonly bySequence = new Map<number, AccountEvent>();
  private readonly byEventId = new Map<string, AccountEvent>();

  add({ event, ownsEventId }: EnteredEvent): void {
    if (event.sequence !== null) this.bySequence.set(event.sequence, event);
    if (event.eventId !== null && ownsEventId) this.byEventId.set(event.eventId, event);
  }

  at(sequence: number): AccountEvent | undefined {
    return this.bySequence.get(sequence);
  }

  withEventId(eventId: string): AccountEvent | undefined {
    return this.byEventId.get(eventId);
  }
}
