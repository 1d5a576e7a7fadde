import { setTimeout as delay } from 'node:timers/promises';
import kafkajs, { type Admin, type Kafka } from 'kafkajs';
import { messageOf, UserError } from '../../kernel/user-error.js';
import { MAX_SEND_BYTES } from './producer/ordered-producer.js';

const LEADER_WAIT_MS = 30_000;
/** A full request and the heading of its batch. */
const LARGEST_BATCH_BYTES = MAX_SEND_BYTES + 100;

export interface TopicShape {
  readonly partitions: number;
  readonly replication: number;
  readonly minInsyncReplicas: number;
  /** -1 keeps records for ever. */
  readonly retentionMs: number;
}

export const LOCAL_TOPIC_SHAPE: TopicShape = {
  partitions: 3,
  replication: 1,
  minInsyncReplicas: 1,
  retentionMs: -1,
};

export async function withAdmin<T>(kafka: Kafka, work: (admin: Admin) => Promise<T>): Promise<T> {
  const admin = kafka.admin();
  try {
    await admin.connect();
    return await work(admin);
  } catch (error) {
    if (!(error instanceof kafkajs.KafkaJSError)) throw error;
    // A broker gives no reason for hanging up on a client that does not speak its listener's protocol.
    const causes = causesOf(error).replace(
      'Closed connection',
      'it closed the connection. If it expects TLS or SASL, set KAFKA_TLS or KAFKA_SASL_MECHANISM.',
    );
    throw new UserError(`Kafka (KAFKA_BROKERS) cannot be used: ${causes}`);
  } finally {
    await admin.disconnect();
  }
}

/** Creates those that are missing, and names them. */
export async function createTopics(
  admin: Admin,
  topics: readonly string[],
  shape: TopicShape,
): Promise<string[]> {
  const missing = await missingTopics(admin, topics);
  if (missing.length > 0) {
    await admin
      .createTopics({
        waitForLeaders: false,
        topics: missing.map((topic) => ({
          topic,
          numPartitions: shape.partitions,
          replicationFactor: shape.replication,
          configEntries: [
            { name: 'cleanup.policy', value: 'delete' },
            { name: 'min.insync.replicas', value: String(shape.minInsyncReplicas) },
            { name: 'retention.ms', value: String(shape.retentionMs) },
          ],
        })),
      })
      .catch((error: unknown) => {
        throw new UserError(`Kafka refused to create ${missing.join(', ')}: ${causesOf(error)}`);
      });
  }
  await waitForLeaders(admin, topics);
  return missing;
}

/** Stops the boot if a topic is missing, or could drop records that were never read. */
export async function checkTopics(admin: Admin, topics: readonly string[]): Promise<void> {
  const missing = await missingTopics(admin, topics);
  if (missing.length > 0) {
    throw new UserError(
      `Kafka has no topic ${missing.join(' or ')}. Run "convoy-ledger topics create" first.`,
    );
  }
  const policies = await settingOf(admin, topics, 'cleanup.policy');
  const compacted = topics.find((topic) => policies.get(topic)?.includes('compact'));
  if (compacted) {
    throw new UserError(
      `The topic ${compacted} is compacted, so Kafka would keep only the last record of each key. ` +
        'Set its cleanup.policy to delete.',
    );
  }
}

/** Stops the boot if a topic would refuse the largest batch that a producer here makes. */
export async function checkRoomIn(admin: Admin, topic: string): Promise<void> {
  const limit = Number((await settingOf(admin, [topic], 'max.message.bytes')).get(topic));
  if (limit < LARGEST_BATCH_BYTES) {
    throw new UserError(
      `The topic ${topic} has max.message.bytes=${limit}. Set it to ${LARGEST_BATCH_BYTES} or more.`,
    );
  }
}

async function settingOf(
  admin: Admin,
  topics: readonly string[],
  setting: string,
): Promise<Map<string, string | undefined>> {
  const { resources } = await admin.describeConfigs({
    includeSynonyms: false,
    resources: topics.map((name) => ({
      type: kafkajs.ConfigResourceTypes.TOPIC,
      name,
      configNames: [setting],
    })),
  });
  return new Map(
    resources.map(({ resourceName, configEntries }) => [resourceName, configEntries[0]?.configValue]),
  );
}

async function missingTopics(admin: Admin, topics: readonly string[]): Promise<string[]> {
  const existing = new Set(await admin.listTopics());
  return topics.filter((topic) => !existing.has(topic));
}

// kafkajs's own wait gives up if the broker that it asks has not heard of the topic yet.
async function waitForLeaders(admin: Admin, topics: readonly string[]): Promise<void> {
  const deadline = Date.now() + LEADER_WAIT_MS;
  for (;;) {
    try {
      if ((await missingTopics(admin, topics)).length > 0)
        throw new UserError('The new topics have not appeared.');
      for (const topic of topics) await admin.fetchTopicOffsets(topic);
      return;
    } catch (error) {
      if (Date.now() > deadline) throw error;
      await delay(50);
    }
  }
}

function causesOf(error: unknown): string {
  const { errors } = error as { errors?: unknown[] };
  return (errors ?? [error]).map(messageOf).join('; ');
}
