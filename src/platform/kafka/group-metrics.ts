import { Gauge, type Registry } from 'prom-client';
import type { Positions } from './positions.js';
import type { Progress } from './progress.js';
import type { Subscription } from './subscription.js';

/** Figures for whole groups, the same on every instance. One that cannot be read is left out, never stale. */
export class GroupMetrics {
  private readonly subscriptions: Subscription[] = [];

  constructor(registry: Registry, positions: Positions, progress: Progress) {
    this.gauge(registry, 'convoy_ledger_lag', 'Offsets not yet read.', async (subscription) =>
      (await progress.of(subscription)).reduce((sum, { lag }) => sum + lag, 0n),
    );
    this.gauge(
      registry,
      'convoy_ledger_lost_offsets',
      'Offsets that Kafka deleted before they were read.',
      async ({ groupId, topic }) =>
        (await positions.losses(groupId, topic)).reduce(
          (sum, { first_offset, last_offset }) => sum + BigInt(last_offset) - BigInt(first_offset) + 1n,
          0n,
        ),
    );
  }

  watch(subscription: Subscription): void {
    this.subscriptions.push(subscription);
  }

  private gauge(
    registry: Registry,
    name: string,
    help: string,
    read: (of: Subscription) => Promise<bigint>,
  ): void {
    const gauge: Gauge = new Gauge({
      name,
      help,
      labelNames: ['topic'],
      registers: [registry],
      collect: async () => {
        for (const subscription of this.subscriptions) {
          const labels = { topic: subscription.topic };
          await read(subscription).then(
            (value) => gauge.set(labels, Number(value)),
            () => gauge.remove(labels),
          );
        }
      },
    });
  }
}
