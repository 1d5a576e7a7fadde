import { type Fault, JsonFields } from '../../kernel/json-fields.js';

const MAX_MINOR = 2n ** 63n - 1n;
const EXPECTED_AMOUNT = `whole minor units from 0 to ${MAX_MINOR}, as a JSON integer or a string of digits`;
const CURRENCY = /^\w{2,16}$/;

/** What makes two events with one `eventId` the same event. */
export interface Essence {
  /** In lower case. */
  readonly type: string;
  readonly amountMinor: bigint | null;
  /** In upper case. */
  readonly currency: string | null;
}

export interface RiskEvent extends Essence {
  readonly userId: string;
  readonly eventId: string | null;
  readonly timestampMs: number;
  readonly attributes: JsonFields;
}

export interface InvalidRiskEvent {
  readonly faults: readonly Fault[];
  readonly userId: string | null;
}

/** The one definition of a valid event. `recordMs` stands in for an absent timestamp. Never throws. */
export function parseRiskEvent(record: Uint8Array | null, recordMs: number): RiskEvent | InvalidRiskEvent {
  const fields = JsonFields.of(record);
  if (typeof fields === 'string') return { faults: [{ field: null, message: fields }], userId: null };

  fields.require('userId');
  fields.require('type');
  const userId = fields.identifier('userId');
  const type = fields.identifier('type')?.toLowerCase();
  const eventId = fields.identifier('eventId');
  const timestampMs = fields.time('timestamp') ?? recordMs;
  const amountMinor = fields.integer('amountMinor', 0n, MAX_MINOR, EXPECTED_AMOUNT);
  const currency = fields.text('currency', 16)?.toUpperCase() ?? null;
  if (currency !== null && !CURRENCY.test(currency)) fields.reject('currency', 'must be a code such as USD');

  if (userId === null || type === undefined || fields.faults.length > 0)
    return { faults: fields.faults, userId };
  return { userId, type, eventId, timestampMs, amountMinor, currency, attributes: fields };
}

export function isInvalid(parsed: RiskEvent | InvalidRiskEvent): parsed is InvalidRiskEvent {
  return 'faults' in parsed;
}

/** Why two events cannot share an id, or null if they are one event. */
export function conflictBetween(first: Essence, second: Essence): string | null {
  const field = (['type', 'amountMinor', 'currency'] as const).find((name) => first[name] !== second[name]);
  return field ? `already belongs to an event with another ${field}` : null;
}

/** A field as text, or null if it is absent, empty or no scalar. Dots lead into nested objects. */
export function fieldOf(event: RiskEvent, field: string): string | null {
  if (field === 'type' || field === 'currency') return event[field];
  if (field === 'amountMinor') return event.amountMinor?.toString() ?? null;
  const value = event.attributes.values[field];
  // Most fields are plain text, for which no node need be made.
  if (typeof value === 'string') return value || null;
  const { root } = event.attributes;
  return (root.at([field]) ?? (field.includes('.') ? root.at(field.split('.')) : null))?.text || null;
}

/** A rule's value as `fieldOf` would give it. */
export function asFieldValue(field: string, text: string): string {
  return field === 'type' ? text.toLowerCase() : field === 'currency' ? text.toUpperCase() : text;
}
