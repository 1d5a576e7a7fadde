import type { Settings } from './settings.js';

/** The topics that the service reads, by the names that its API gives them. */
export const STREAMS = ['accounts', 'webhooks', 'risk'] as const;
export type Stream = (typeof STREAMS)[number];

export function topicOfStream(settings: Settings, stream: Stream): string {
  return {
    accounts: settings.ACCOUNT_EVENTS_TOPIC,
    webhooks: settings.WEBHOOK_DELIVERIES_TOPIC,
    risk: settings.RISK_EVENTS_TOPIC,
  }[stream];
}
