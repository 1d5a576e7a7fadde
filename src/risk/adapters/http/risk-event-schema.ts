import {
  CURRENCY_CODE,
  ID_FORMS,
  optional,
  TIME_FIELD,
  wholeForms,
} from '../../../platform/http/field-schemas.js';

/** Describes a risk event for the OpenAPI document and for schemas/. `parseRiskEvent` is what decides. */
export const RISK_EVENT_SCHEMA = {
  title: 'Risk event',
  type: 'object',
  description: 'At most 64 KiB. Rules can test any further attribute.',
  required: ['userId', 'type'],
  example: { type: 'login', userId: 'user_12345', timestamp: 1700000000 },
  properties: {
    userId: { anyOf: ID_FORMS },
    type: { anyOf: ID_FORMS, description: 'Such as login, payment or withdrawal, in any letter case.' },
    timestamp: TIME_FIELD,
    eventId: {
      ...optional(...ID_FORMS),
      description: 'Unique within the user. With it, sending the event again counts once.',
    },
    amountMinor: optional(...wholeForms(0n, 2n ** 63n - 1n)),
    currency: optional(CURRENCY_CODE),
  },
};
