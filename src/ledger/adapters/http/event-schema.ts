import { MAX_ID_LENGTH } from '../../../kernel/json-fields.js';
import { TIME_FORMATS } from '../../../kernel/time.js';
import { EVENT_TYPES } from '../../domain/account-event.js';
import { MAX_REFERENCE_LENGTH } from '../../domain/parse-event.js';

const id = { anyOf: [{ type: 'string', minLength: 1, maxLength: MAX_ID_LENGTH }, { type: 'integer' }] };
const whole = (minimum: number): object[] => [
  { type: 'integer', minimum },
  { type: 'string', pattern: '^[0-9]+$' },
];

/** Describes an event for the OpenAPI document. `parseEvent` is what decides. */
export const EVENT_SCHEMA = {
  type: 'object',
  required: ['accountId', 'sequence', 'type'],
  example: { accountId: 'CC-A', sequence: 1, type: 'credit', amountMinor: 100000, currency: 'BRL' },
  properties: {
    accountId: id,
    sequence: {
      anyOf: [...whole(1), { type: 'string', enum: ['none'] }],
      description: '1, 2, 3, … per account; or "none", with an eventId.',
    },
    type: { type: 'string', enum: [...EVENT_TYPES], description: 'In any letter case.' },
    amountMinor: { anyOf: whole(0), description: 'Required for credit and debit.' },
    currency: { type: 'string', description: 'Required for credit and debit.' },
    force: { type: 'boolean', description: 'Post a debit whatever the funds.' },
    eventId: id,
    occurredAt: { anyOf: [{ type: 'string' }, { type: 'number' }], description: `Is ${TIME_FORMATS}.` },
    reference: { type: 'string', maxLength: MAX_REFERENCE_LENGTH },
    metadata: { type: 'object', additionalProperties: true },
  },
};
