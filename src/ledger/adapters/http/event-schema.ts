import { ID_FIELD, TIME_FIELD, wholeFrom } from '../../../platform/http/field-schemas.js';
import { EVENT_TYPES } from '../../domain/account-event.js';
import { MAX_REFERENCE_LENGTH, TYPES_WITH_AMOUNT } from '../../domain/parse-event.js';

const signed = [{ type: 'integer' }, { type: 'string', pattern: '^-?[0-9]+$' }];
const WITH_AMOUNT = `Required for ${TYPES_WITH_AMOUNT.join(', ')}.`;

/** Describes an event for the OpenAPI document. `parseEvent` is what decides. */
export const EVENT_SCHEMA = {
  type: 'object',
  required: ['accountId', 'sequence', 'type'],
  example: { accountId: 'CC-A', sequence: 1, type: 'credit', amountMinor: 100000, currency: 'BRL' },
  properties: {
    accountId: ID_FIELD,
    sequence: {
      anyOf: [...wholeFrom(0), { type: 'string', enum: ['none'] }],
      description: '1, 2, 3, … per account; or "none", with an eventId. An open may have 0.',
    },
    type: { type: 'string', enum: [...EVENT_TYPES], description: 'In any letter case.' },
    amountMinor: { anyOf: signed, description: `${WITH_AMOUNT} Only that of an open may be negative.` },
    currency: { type: 'string', description: WITH_AMOUNT },
    holdId: { ...ID_FIELD, description: 'Required for hold, capture and release.' },
    final: { type: 'boolean', description: 'False keeps the rest of the hold after a capture.' },
    reverses: { anyOf: wholeFrom(1), description: 'The sequence that a reversal undoes.' },
    reversesEventId: { ...ID_FIELD, description: 'The eventId that a reversal undoes.' },
    expectedBalanceMinor: { anyOf: signed, description: "The source's own balance after this event." },
    force: { type: 'boolean', description: 'Post a debit, hold or capture whatever the funds.' },
    eventId: ID_FIELD,
    occurredAt: TIME_FIELD,
    reference: { type: 'string', maxLength: MAX_REFERENCE_LENGTH },
    metadata: { type: 'object', additionalProperties: true },
  },
};
