import { MAX_ID_LENGTH } from '../../../kernel/json-fields.js';
import { TIME_FORMATS } from '../../../kernel/time.js';
import { EVENT_TYPES } from '../../domain/account-event.js';
import { MAX_REFERENCE_LENGTH, TYPES_WITH_AMOUNT } from '../../domain/parse-event.js';

const id = { anyOf: [{ type: 'string', minLength: 1, maxLength: MAX_ID_LENGTH }, { type: 'integer' }] };
const whole = (minimum: number): object[] => [
  { type: 'integer', minimum },
  { type: 'string', pattern: '^[0-9]+$' },
];
const signed = [{ type: 'integer' }, { type: 'string', pattern: '^-?[0-9]+$' }];
const WITH_AMOUNT = `Required for ${TYPES_WITH_AMOUNT.join(', ')}.`;

/** Describes an event for the OpenAPI document. `parseEvent` is what decides. */
export const EVENT_SCHEMA = {
  type: 'object',
  required: ['accountId', 'sequence', 'type'],
  example: { accountId: 'CC-A', sequence: 1, type: 'credit', amountMinor: 100000, currency: 'BRL' },
  properties: {
    accountId: id,
    sequence: {
      anyOf: [...whole(0), { type: 'string', enum: ['none'] }],
      description: '1, 2, 3, … per account; or "none", with an eventId. An open may have 0.',
    },
    type: { type: 'string', enum: [...EVENT_TYPES], description: 'In any letter case.' },
    amountMinor: { anyOf: signed, description: `${WITH_AMOUNT} Only that of an open may be negative.` },
    currency: { type: 'string', description: WITH_AMOUNT },
    holdId: { ...id, description: 'Required for hold, capture and release.' },
    final: { type: 'boolean', description: 'False keeps the rest of the hold after a capture.' },
    reverses: { anyOf: whole(1), description: 'The sequence that a reversal undoes.' },
    reversesEventId: { ...id, description: 'The eventId that a reversal undoes.' },
    expectedBalanceMinor: { anyOf: signed, description: "The source's own balance after this event." },
    force: { type: 'boolean', description: 'Post a debit, hold or capture whatever the funds.' },
    eventId: id,
    occurredAt: { anyOf: [{ type: 'string' }, { type: 'number' }], description: `Is ${TIME_FORMATS}.` },
    reference: { type: 'string', maxLength: MAX_REFERENCE_LENGTH },
    metadata: { type: 'object', additionalProperties: true },
  },
};
