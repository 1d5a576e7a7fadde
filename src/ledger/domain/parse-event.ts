import type { Currencies } from '../../kernel/currencies.js';
import { type Fault, JsonFields } from '../../kernel/json-fields.js';
import { type AccountEvent, EVENT_TYPES, type EventType, MAX_MINOR, MIN_MINOR } from './account-event.js';

export const MAX_REFERENCE_LENGTH = 512;
const MAX_METADATA_BYTES = 8 * 1024;
const MAX_METADATA_DEPTH = 16;
const MAX_SEQUENCE = BigInt(Number.MAX_SAFE_INTEGER);
const AS_INTEGER = 'as a JSON integer or a string of digits';
const EXPECTED_SEQUENCE = `a whole number from 1 to ${MAX_SEQUENCE}, or "none"`;
const EXPECTED_OPEN_SEQUENCE = `a whole number from 0 to ${MAX_SEQUENCE} for an open`;
const EXPECTED_REVERSES = `a whole number from 1 to ${MAX_SEQUENCE}`;
const EXPECTED_AMOUNT = `whole minor units from 0 to ${MAX_MINOR}, ${AS_INTEGER}`;
const EXPECTED_BALANCE = `whole minor units from ${MIN_MINOR} to ${MAX_MINOR}, ${AS_INTEGER}`;

export const TYPES_WITH_AMOUNT: readonly EventType[] = [
  'credit',
  'debit',
  'open',
  'limit',
  'hold',
  'capture',
];

export interface InvalidEvent {
  readonly faults: readonly Fault[];
  readonly accountId: string | null;
}

/** The one definition of a valid event, whichever way it comes in. Never throws. */
export function parseEvent(record: Uint8Array | null, currencies: Currencies): AccountEvent | InvalidEvent {
  const fields = JsonFields.of(record);
  if (typeof fields === 'string') return { faults: [{ field: null, message: fields }], accountId: null };

  fields.require('accountId');
  const accountId = fields.identifier('accountId');
  const type = typeNamed(fields.values.type);
  const sequence = readSequence(fields, type);
  if (type === null) fields.reject('type', `must be one of ${EVENT_TYPES.join(', ')}`);
  const hasAmount = type !== null && TYPES_WITH_AMOUNT.includes(type);
  const amountMinor = hasAmount ? readAmount(fields, type) : null;
  const currency = hasAmount ? readCurrency(fields, currencies) : null;
  const holdId = type === 'hold' || type === 'capture' || type === 'release' ? readHoldId(fields) : null;
  const final = type === 'capture' ? (fields.boolean('final') ?? true) : null;
  const reverses = type === 'reversal' ? readReverses(fields) : null;
  const reversesEventId = type === 'reversal' ? fields.identifier('reversesEventId') : null;
  const force = fields.boolean('force') ?? false;
  const expectedBalanceMinor = fields.integer('expectedBalanceMinor', MIN_MINOR, MAX_MINOR, EXPECTED_BALANCE);
  const eventId = fields.identifier('eventId');
  const occurredAtMs = fields.time('occurredAt');
  const reference = fields.text('reference', MAX_REFERENCE_LENGTH);
  const metadata = fields.objectSource('metadata', MAX_METADATA_BYTES, MAX_METADATA_DEPTH);

  if (accountId === null || type === null || fields.faults.length > 0)
    return { faults: fields.faults, accountId };
  return {
    accountId,
    sequence,
    type,
    amountMinor,
    currency,
    holdId,
    final,
    reverses,
    reversesEventId,
    force,
    expectedBalanceMinor,
    eventId,
    occurredAtMs,
    reference,
    metadata,
  };
}

export function isInvalid(parsed: AccountEvent | InvalidEvent): parsed is InvalidEvent {
  return 'faults' in parsed;
}

function typeNamed(value: unknown): EventType | null {
  const name = typeof value === 'string' ? value.toLowerCase() : null;
  return EVENT_TYPES.find((known) => known === name) ?? null;
}

function readSequence(fields: JsonFields, type: EventType | null): number | null {
  if (fields.values.sequence === 'none' && type !== 'open') {
    fields.require('eventId', 'is required when sequence is "none"');
    return null;
  }
  fields.require('sequence', 'is required: the next number of the account, or "none" with an eventId');
  const sequence =
    type === 'open'
      ? fields.integer('sequence', 0n, MAX_SEQUENCE, EXPECTED_OPEN_SEQUENCE)
      : fields.integer('sequence', 1n, MAX_SEQUENCE, EXPECTED_SEQUENCE);
  return sequence === null ? null : Number(sequence);
}

function readAmount(fields: JsonFields, type: EventType): bigint | null {
  fields.require('amountMinor');
  return type === 'open'
    ? fields.integer('amountMinor', MIN_MINOR, MAX_MINOR, EXPECTED_BALANCE)
    : fields.integer('amountMinor', 0n, MAX_MINOR, EXPECTED_AMOUNT);
}

function readHoldId(fields: JsonFields): string | null {
  fields.require('holdId');
  return fields.identifier('holdId');
}

function readReverses(fields: JsonFields): number | null {
  if (fields.values.reversesEventId == null) fields.require('reverses', 'or reversesEventId is required');
  const sequence = fields.integer('reverses', 1n, MAX_SEQUENCE, EXPECTED_REVERSES);
  return sequence === null ? null : Number(sequence);
}

function readCurrency(fields: JsonFields, currencies: Currencies): string | null {
  const { currency } = fields.values;
  if (currency == null) return fields.reject('currency', 'is required');
  if (currencies.has(currency as string)) return currency as string;
  const code = typeof currency === 'string' ? currency.toUpperCase() : '';
  return currencies.has(code)
    ? code
    : fields.reject('currency', 'must be an ISO 4217 code or one of EXTRA_CURRENCIES');
}
