import type { Source } from '../../kernel/records.js';

export const EVENT_TYPES = [
  ...(['credit', 'debit', 'skip', 'open', 'limit'] as const),
  ...(['hold', 'capture', 'release', 'reversal', 'freeze', 'unfreeze'] as const),
] as const;
export type EventType = (typeof EVENT_TYPES)[number];

/** The types that change a balance when they are posted. */
export const MOVEMENT_TYPES: readonly EventType[] = ['credit', 'debit', 'open', 'capture', 'reversal'];

export const MAX_MINOR = 2n ** 63n - 1n;
export const MIN_MINOR = -(2n ** 63n);

/** A field that the type does not use is null. */
export interface AccountEvent {
  readonly accountId: string;
  /** Null for an unnumbered event, which always has an `eventId`. Only an `open` can have 0. */
  readonly sequence: number | null;
  readonly type: EventType;
  readonly amountMinor: bigint | null;
  readonly currency: string | null;
  readonly holdId: string | null;
  readonly final: boolean | null;
  readonly reverses: number | null;
  readonly reversesEventId: string | null;
  readonly force: boolean;
  readonly expectedBalanceMinor: bigint | null;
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
  readonly source: Source & { readonly timestampMs: number };
}

/** The record's timestamp stands in for an absent `occurredAt`. */
export function occurredAtMsOf({ event, source }: Arrival): number {
  return event.occurredAtMs ?? source.timestampMs;
}

/** The first field in which two claims to one number or `eventId` disagree, or null if they are one event. */
export function firstDifference(first: AccountEvent, second: AccountEvent): string | null {
  const { type } = first;
  if (first.eventId !== second.eventId) return 'eventId';
  if (type !== second.type) return 'type';
  if (first.amountMinor !== second.amountMinor) return 'amountMinor';
  if (first.currency !== second.currency) return 'currency';
  if (first.holdId !== second.holdId) return 'holdId';
  if (first.final !== second.final) return 'final';
  if (first.reverses !== second.reverses) return 'reverses';
  if (first.reversesEventId !== second.reversesEventId) return 'reversesEventId';
  if (first.force !== second.force && (type === 'debit' || type === 'hold' || type === 'capture'))
    return 'force';
  // With no eventId, only these tell a repeat from a second payment of the same amount.
  if (first.eventId === null) {
    if (first.occurredAtMs !== second.occurredAtMs) return 'occurredAt';
    if (first.reference !== second.reference) return 'reference';
  }
  return null;
}
