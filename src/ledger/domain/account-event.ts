import type { Source } from '../../kernel/records.js';

export const EVENT_TYPES = ['credit', 'debit', 'skip'] as const;
export type EventType = (typeof EVENT_TYPES)[number];

export const MAX_MINOR = 2n ** 63n - 1n;
export const MIN_MINOR = -(2n ** 63n);

export interface AccountEvent {
  readonly accountId: string;
  /** Null for an unnumbered event, which always has an `eventId`. */
  readonly sequence: number | null;
  readonly type: EventType;
  readonly amountMinor: bigint | null;
  readonly currency: string | null;
  readonly force: boolean;
  readonly eventId: string | null;
  /** Null when the sender gave no time. */
  readonly occurredAtMs: number | null;
  readonly reference: string | null;
  /** JSON text, as sent. */
  readonly metadata: string | null;
}

/** An event, and the record that brought it. */
export interface Arrival {
  readonly event: AccountEvent;
  /** The timestamp stands in for an absent `occurredAt`. */
  readonly source: Source & { readonly timestampMs: number };
}

/** The first field in which two claims to one number or `eventId` disagree, or null if they are one event. */
export function firstDifference(first: AccountEvent, second: AccountEvent): string | null {
  if (first.eventId !== second.eventId) return 'eventId';
  if (first.type !== second.type) return 'type';
  if (first.amountMinor !== second.amountMinor) return 'amountMinor';
  if (first.currency !== second.currency) return 'currency';
  if (first.type === 'debit' && first.force !== second.force) return 'force';
  // With no eventId, only these tell a repeat from a second payment of the same amount.
  if (first.eventId === null) {
    if (first.occurredAtMs !== second.occurredAtMs) return 'occurredAt';
    if (first.reference !== second.reference) return 'reference';
  }
  return null;
}
