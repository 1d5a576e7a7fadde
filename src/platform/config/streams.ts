import type { Subscription } from '../kafka/subscription.js';
import type { Settings } from './settings.js';

/** The topics that the service reads, by the names that its API gives them. */
export const STREAMS = ['accounts', 'webhooks', 'risk'] as const;
export type Stream = (typeof STREAMS)[number];

export function subscriptionTo(stream: Stream, settings: Settings): Subscription {
  return {
    accounts: { topic: settings.ACCOUNT_EVENTS_TOPIC, groupId: settings.LEDGER_GROUP_ID },
    webhooks: { topic: settings.WEBHOOK_DELIVERIES_TOPIC, groupId: settings.WEBHOOK_GROUP_ID },
    risk: { topic: settings.RISK_EVENTS_TOPIC, groupId: settings.RISK_GROUP_ID },
  }[stream];
}
