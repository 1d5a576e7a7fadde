import type { Settings } from '../platform/config/settings.js';
import type { Subscription } from '../platform/kafka/subscription.js';

export function riskSubscription(settings: Settings): Subscription {
  return { topic: settings.RISK_EVENTS_TOPIC, groupId: settings.RISK_GROUP_ID };
}
