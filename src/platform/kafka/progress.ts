import type { LogEnds } from './log-ends.js';
import type { Positions } from './positions.js';
import type { Subscription } from './subscription.js';

export interface PartitionProgress {
  readonly partition: number;
  readonly nextOffset: bigint;
  readonly endOffset: bigint;
  readonly lag: bigint;
}

/** How far a whole group is behind its topic, whichever instance is asked. */
export class Progress {
  constructor(
    private readonly ends: LogEnds,
    private readonly positions: Positions,
  ) {}

  freshEnds({ topic }: Subscription): Promise<Map<number, bigint>> {
    return this.ends.fresh(topic);
  }

  async nextOffsets({ groupId, topic }: Subscription): Promise<Map<number, bigint>> {
    const stored = await this.positions.all(groupId, topic);
    return new Map([...stored].map(([partition, { nextOffset }]) => [partition, nextOffset]));
  }

  async of(subscription: Subscription): Promise<PartitionProgress[]> {
    const stored = await this.nextOffsets(subscription);
    const partitions = [...(await this.ends.of(subscription.topic))].map(([partition, endOffset]) => {
      const nextOffset = stored.get(partition) ?? 0n;
      // A position past the end belongs to a topic that has since been recreated.
      return {
        partition,
        nextOffset,
        endOffset,
        lag: nextOffset > endOffset ? endOffset : endOffset - nextOffset,
      };
    });
    return partitions.sort((a, b) => a.partition - b.partition);
  }
}
