import { UserError } from '../kernel/user-error.js';
import { loadSettings } from '../platform/config/load-settings.js';
import { createKafka } from '../platform/kafka/client.js';
import { createTopics, type TopicShape, withAdmin } from '../platform/kafka/topics.js';
import { topicsOf } from '../resources.js';

export async function createMissingTopics(
  flags: Pick<TopicShape, 'partitions' | 'retentionMs'> & Partial<TopicShape>,
): Promise<void> {
  const settings = loadSettings();
  const topics = topicsOf(settings);
  await withAdmin(createKafka(settings), async (admin) => {
    const replication = flags.replication ?? Math.min(3, (await admin.describeCluster()).brokers.length);
    const minInsyncReplicas = flags.minInsyncReplicas ?? Math.min(2, replication);
    if (minInsyncReplicas > replication) {
      throw new UserError(`--min-insync-replicas must not exceed the replication, which is ${replication}.`);
    }
    const created = await createTopics(admin, topics, { ...flags, replication, minInsyncReplicas });
    const shape = `${flags.partitions} partitions, replication ${replication}, ${minInsyncReplicas} in sync`;
    for (const topic of topics)
      console.log(`${topic}: ${created.includes(topic) ? `created (${shape})` : 'exists'}`);
  });
}
