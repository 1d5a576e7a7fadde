import type { Admin } from 'kafkajs';
import type { LogOffsets } from './starting-point.js';
import type { Subscription } from '../subscription.js';

export async function fetchLogOffsets(
  admin: Admin,
  { topic, groupId }: Subscription,
): Promise<Map<number, LogOffsets>> {
  const logs = await admin.fetchTopicOffsets(topic);
  const [group] = await admin.fetchOffsets({ groupId, topics: [topic] });
  const commits = new Map(group?.partitions.map(({ partition, offset }) => [partition, BigInt(offset)]));
  return new Map(
    logs.map(({ partition, low, high }) => {
      const committed = commits.get(partition) ?? -1n;
      return [
        partition,
        { first: BigInt(low), end: BigInt(high), committed: committed < 0n ? null : committed },
      ];
    }),
  );
}
