import type { Settings } from '../platform/config/settings.js';
import type { Subscription } from '../platform/kafka/subscription.js';

export function ledgerSubscription(settings: Settings): Subscription {
  return { topic: settings.ACCOUNT_EVENTS_TOPIC, groupId: settings.LEDGER_GROUP_ID };
}
