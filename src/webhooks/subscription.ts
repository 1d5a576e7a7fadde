import type { Settings } from '../platform/config/settings.js';
import type { Subscription } from '../platform/kafka/subscription.js';

export function deliveriesSubscription(settings: Settings): Subscription {
  return { topic: settings.WEBHOOK_DELIVERIES_TOPIC, groupId: settings.WEBHOOK_GROUP_ID };
}
