import { messageOf, UserError } from '../kernel/user-error.js';
import { loadSettings } from '../platform/config/load-settings.js';
import { ROLES } from '../platform/config/settings.js';
import { createKafka } from '../platform/kafka/client.js';
import { createTopics, type TopicShape, withAdmin } from '../platform/kafka/topics.js';
import { topicsOf } from '../resources.js';

export type TopicsOptions = Pick<TopicShape, 'partitions' | 'retentionMs'> &
  Partial<TopicShape> & { json?: true };

interface TopicOutcome {
  readonly topic: string;
  readonly outcome: 'created' | 'exists' | 'left_out';
  readonly detail: string | null;
}

export async function createMissingTopics({ json, ...flags }: TopicsOptions): Promise<void> {
  const settings = loadSettings();
  const needed = topicsOf(settings);
  const topics: TopicOutcome[] = [];
  const note = (outcome: TopicOutcome, text: string): void => {
    topics.push(outcome);
    if (!json) console.log(`${outcome.topic}: ${text}`);
  };
  await withAdmin(createKafka(settings), async (admin) => {
    const replication = flags.replication ?? Math.min(3, (await admin.describeCluster()).brokers.length);
    const minInsyncReplicas = flags.minInsyncReplicas ?? Math.min(2, replication);
    if (minInsyncReplicas > replication) {
      throw new UserError(`--min-insync-replicas must not exceed the replication, which is ${replication}.`);
    }
    const shape = `${flags.partitions} partitions, replication ${replication}, ${minInsyncReplicas} in sync`;
    const create = async (topic: string): Promise<void> => {
      const created = await createTopics(admin, [topic], { ...flags, replication, minInsyncReplicas });
      if (created.length > 0) note({ topic, outcome: 'created', detail: shape }, `created (${shape})`);
      else note({ topic, outcome: 'exists', detail: null }, 'exists');
    };
    for (const topic of needed) await create(topic);
    // A team that runs only some roles may have rights to only their topics.
    for (const topic of topicsOf(settings, ROLES).filter((other) => !needed.includes(other))) {
      await create(topic).catch((error: unknown) => {
        const detail = messageOf(error);
        note({ topic, outcome: 'left_out', detail }, `left out, as ROLES does not need it. ${detail}`);
      });
    }
  });
  if (json) console.log(JSON.stringify({ topics }));
}
