import type { Pointer, Template } from './template.js';

export const EVENT_FIELDS = [
  ...(['sequence', 'eventId', 'amountMinor', 'amount', 'currency', 'holdId', 'final'] as const),
  ...(['reverses', 'reversesEventId', 'force', 'expectedBalanceMinor', 'occurredAt', 'reference'] as const),
] as const;
export type EventField = 'type' | 'accountId' | (typeof EVENT_FIELDS)[number];

/** Holds if the value, as text, is any of these. One that is absent or empty is "null". */
export interface Condition {
  readonly pointer: Pointer;
  readonly anyOf: readonly string[];
}

/** Makes an account event of a delivery or, if it has a `list`, of each item. */
export interface Rule {
  readonly list: readonly string[] | null;
  readonly when: readonly Condition[];
  readonly fields: ReadonlyMap<EventField, Template>;
  /** An object of the body, or one made of named texts. */
  readonly metadata: Pointer | ReadonlyMap<string, Template> | null;
}

/** What one sender's deliveries mean. */
export interface Mapping {
  readonly correlationId: Template | null;
  readonly rules: readonly Rule[];
  /** Where the sender's minor units are not the ledger's. */
  readonly decimals: ReadonlyMap<string, number>;
}
