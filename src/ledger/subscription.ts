import type { Settings } from '../platform/config/settings.js';
import { subscriptionTo } from '../platform/config/streams.js';
import type { Subscription } from '../platform/kafka/subscription.js';

export function ledgerSubscription(settings: Settings): Subscription {
  return subscriptionTo('accounts', settings);
}
