import { ID_FIELD, TIME_FIELD, wholeFrom } from '../../../platform/http/field-schemas.js';

/** Describes a risk event for the OpenAPI document. `parseRiskEvent` is what decides. */
export const RISK_EVENT_SCHEMA = {
  type: 'object',
  description: 'Rules can test any further attribute.',
  required: ['userId', 'type'],
  example: { type: 'login', userId: 'user_12345', timestamp: 1700000000 },
  properties: {
    userId: ID_FIELD,
    type: { ...ID_FIELD, description: 'Such as login, payment or withdrawal, in any letter case.' },
    timestamp: TIME_FIELD,
    eventId: {
      ...ID_FIELD,
      description: 'Unique within the user. With it, sending the event again counts once.',
    },
    amountMinor: { anyOf: wholeFrom(0) },
    currency: { type: 'string', pattern: '^[A-Za-z0-9_]{2,16}$' },
  },
};
