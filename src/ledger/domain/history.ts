import type { AccountEvent } from './account-event.js';
import { type Entry, type Place, placeKey } from './entry.js';
import type { Target } from './funds.js';

/** The entries of one account that a decision may need: those recalled from storage, and those just made. */
export class History {
  private readonly bySequence = new Map<number, Entry>();
  private readonly byEventId = new Map<string, Entry>();
  private reversed: Set<string> | undefined;

  add(entry: Entry): void {
    const { sequence, eventId } = entry.event;
    if (sequence !== null) this.bySequence.set(sequence, entry);
    // An eventId belongs to the first entry that had it.
    if (eventId !== null && entry.reason !== 'duplicate_event_id') this.byEventId.set(eventId, entry);
    if (entry.reversed) this.noteReversed(entry.reversed);
  }

  noteReversed(place: Place): void {
    (this.reversed ??= new Set()).add(placeKey(place));
  }

  at(sequence: number): Entry | undefined {
    return this.bySequence.get(sequence);
  }

  withEventId(eventId: string): Entry | undefined {
    return this.byEventId.get(eventId);
  }

  /** A reversal that gives both a number and an id has a target only if they name one entry. */
  targetOf({ reverses, reversesEventId }: AccountEvent): Target | undefined {
    let entry: Entry | undefined;
    if (reversesEventId !== null) entry = this.withEventId(reversesEventId);
    else if (reverses !== null) entry = this.at(reverses);
    if (!entry || (reverses !== null && reverses !== entry.event.sequence)) return undefined;
    const { event, sequence, ordinal, reason, changeMinor } = entry;
    const isReversed = this.reversed?.has(placeKey(entry)) ?? false;
    return { type: event.type, sequence, ordinal, reason, changeMinor, isReversed };
  }
}
