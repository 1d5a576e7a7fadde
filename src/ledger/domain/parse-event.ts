import type { Currencies } from '../../kernel/currencies.js';
import { type Fault, JsonFields } from '../../kernel/json-fields.js';
import { type AccountEvent, EVENT_TYPES, type EventType, MAX_MINOR } from './account-event.js';

export const MAX_REFERENCE_LENGTH = 512;
const MAX_METADATA_BYTES = 8 * 1024;
const MAX_METADATA_DEPTH = 16;
const MAX_SEQUENCE = BigInt(Number.MAX_SAFE_INTEGER);
const EXPECTED_SEQUENCE = `a whole number from 1 to ${MAX_SEQUENCE}, or "none"`;
const EXPECTED_AMOUNT = `whole minor units from 0 to ${MAX_MINOR}, as a JSON integer or a string of digits`;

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
  const sequence = readSequence(fields);
  const type = readType(fields);
  const movesMoney = type === 'credit' || type === 'debit';
  const amountMinor = movesMoney ? readAmount(fields) : null;
  const currency = movesMoney ? readCurrency(fields, currencies) : null;
  const force = fields.boolean('force') ?? false;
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
    force,
    eventId,
    occurredAtMs,
    reference,
    metadata,
  };
}

export function isInvalid(parsed: AccountEvent | InvalidEvent): parsed is InvalidEvent {
  return 'faults' in parsed;
}

function readSequence(fields: JsonFields): number | null {
  if (fields.values.sequence === 'none') {
    fields.require('eventId', 'is required when sequence is "none"');
    return null;
  }
  fields.require('sequence', 'is required: the next number of the account, or "none" with an eventId');
  const sequence = fields.integer('sequence', 1n, MAX_SEQUENCE, EXPECTED_SEQUENCE);
  return sequence === null ? null : Number(sequence);
}

function readType(fields: JsonFields): EventType | null {
  const { type } = fields.values;
  const name = typeof type === 'string' ? type.toLowerCase() : null;
  return (
    EVENT_TYPES.find((known) => known === name) ??
    fields.reject('type', `must be one of ${EVENT_TYPES.join(', ')}`)
  );
}

function readAmount(fields: JsonFields): bigint | null {
  fields.require('amountMinor');
  return fields.integer('amountMinor', 0n, MAX_MINOR, EXPECTED_AMOUNT);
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
