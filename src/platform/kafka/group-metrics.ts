import type { Registry } from 'prom-client';
import { sharedGauge } from '../observability/shared-gauge.js';
import type { Quarantine } from '../quarantine/quarantine.js';
import type { Positions } from './positions.js';
import type { Progress } from './progress.js';
import type { Subscription } from './subscription.js';

/** Figures for each watched topic, the same on every instance. */
export class GroupMetrics {
  private readonly subscriptions: Subscription[] = [];

  constructor(registry: Registry, positions: Positions, progress: Progress, quarantine: Quarantine) {
    const gauge = (name: string, help: string, read: (of: Subscription) => Promise<bigint | number>): void =>
      sharedGauge(
        registry,
        name,
        help,
        () => this.subscriptions.map((of) => ({ labels: { topic: of.topic }, read: () => read(of) })),
        ['topic'],
      );

    gauge('convoy_ledger_lag', 'Offsets not yet read.', async (subscription) =>
      (await progress.of(subscription)).reduce((sum, { lag }) => sum + lag, 0n),
    );
    gauge(
      'convoy_ledger_lost_offsets',
      'Offsets that Kafka deleted before they were read.',
      async ({ groupId, topic }) =>
        (await positions.losses(groupId, topic)).reduce(
          (sum, { first_offset, last_offset }) => sum + BigInt(last_offset) - BigInt(first_offset) + 1n,
          0n,
        ),
    );
    gauge('convoy_ledger_quarantined_records', 'Quarantined records that are not resolved.', ({ topic }) =>
      quarantine.count(topic),
    );
  }

  watch(subscription: Subscription): void {
    this.subscriptions.push(subscription);
  }
}
