import {
  CURRENCY_CODE,
  ID_FORMS,
  optional,
  TIME_FIELD,
  wholeForms,
} from '../../../platform/http/field-schemas.js';
import { type EventType, MAX_MINOR, MIN_MINOR } from '../../domain/account-event.js';
import { MAX_REFERENCE_LENGTH } from '../../domain/parse-event.js';

const MAX_SEQUENCE = BigInt(Number.MAX_SAFE_INTEGER);
const NUMBER = wholeForms(1n, MAX_SEQUENCE);
const SIGNED = wholeForms(MIN_MINOR, MAX_MINOR);
const ID = { anyOf: ID_FORMS };
const FLAG = optional({ type: 'boolean' });

const currency = { ...CURRENCY_CODE, description: 'An ISO 4217 code or one of EXTRA_CURRENCIES.' };
const amount = { amountMinor: { anyOf: wholeForms(0n, MAX_MINOR) }, currency };

/** The fields that some types need, and those that they may have. Other types ignore both. */
function kind(types: EventType[], needs: object = {}, mayHave: object = {}): object {
  const inAnyCase = types.join('|').replace(/[a-z]/g, (letter) => `[${letter}${letter.toUpperCase()}]`);
  const type = {
    anyOf: [
      { type: 'string', enum: types },
      { type: 'string', pattern: `^(${inAnyCase})$` },
    ],
  };
  return {
    title: types.join(', '),
    required: ['type', ...Object.keys(needs)],
    properties: { type, ...needs, ...mayHave },
  };
}

const OPEN = kind(['open'], {
  sequence: { anyOf: wholeForms(0n, MAX_SEQUENCE) },
  amountMinor: { anyOf: SIGNED },
  currency,
});

const KINDS = [
  kind(['credit', 'debit', 'limit'], amount),
  kind(['hold'], { ...amount, holdId: ID }),
  kind(
    ['capture'],
    { ...amount, holdId: ID },
    { final: { ...FLAG, description: 'False keeps the rest of the hold.' } },
  ),
  kind(['release'], { holdId: ID }),
  kind(['reversal'], { reverses: { anyOf: NUMBER } }, { reversesEventId: optional(...ID_FORMS) }),
  kind(['reversal'], { reversesEventId: ID }, { reverses: optional(...NUMBER) }),
  kind(['skip', 'freeze', 'unfreeze']),
];

const NUMBERINGS = [
  { title: 'numbered', properties: { sequence: { anyOf: NUMBER } } },
  {
    title: 'unnumbered',
    required: ['eventId'],
    properties: { sequence: { type: 'string', enum: ['none'] }, eventId: ID },
  },
];

/** Describes an event for the OpenAPI document and for schemas/. `parseEvent` is what decides. */
export const EVENT_SCHEMA = {
  title: 'Account event',
  type: 'object',
  description: 'At most 64 KiB. Write integers without a fraction or an exponent: 10.0 is refused.',
  required: ['accountId', 'sequence', 'type'],
  example: { accountId: 'CC-A', sequence: 1, type: 'credit', amountMinor: 100000, currency: 'BRL' },
  properties: {
    accountId: ID,
    sequence: {
      anyOf: [{ type: 'integer' }, { type: 'string' }],
      description: '1, 2, 3, … per account; or "none", with an eventId. An open may have 0.',
    },
    type: { type: 'string', description: 'In any letter case.' },
    expectedBalanceMinor: {
      ...optional(...SIGNED),
      description: "The source's own balance after this event.",
    },
    force: { ...FLAG, description: 'Post a debit, hold or capture whatever the funds.' },
    eventId: optional(...ID_FORMS),
    occurredAt: TIME_FIELD,
    reference: optional({ type: 'string', maxLength: MAX_REFERENCE_LENGTH, pattern: '^[^\\x00]*$' }),
    metadata: {
      ...optional({ type: 'object', additionalProperties: true }),
      description: 'At most 8 KiB and 16 levels, with no NUL.',
    },
  },
  anyOf: [{ title: 'all but open', allOf: [{ anyOf: KINDS }, { anyOf: NUMBERINGS }] }, OPEN],
};
