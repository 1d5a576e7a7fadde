import { randomUUID } from 'node:crypto';
import { Kafka, logLevel, Partitioners } from 'kafkajs';
import { createTopics, LOCAL_TOPIC_SHAPE } from '../../src/platform/kafka/topics.js';
import { sharedServers } from './servers.ts';

/** Topics on the shared Kafka that last as long as the test file. */
export function scratchTopics() {
  const brokers = sharedServers().kafkaBrokers;
  const kafka = new Kafka({ brokers: brokers.split(','), logLevel: logLevel.NOTHING });
  const createPartitioner = Partitioners.DefaultPartitioner;
  const [admin, producer] = [kafka.admin(), kafka.producer({ createPartitioner })];
  const transactional = kafka.producer({ createPartitioner, transactionalId: randomUUID() });
  const topics: string[] = [];

  beforeAll(() => Promise.all([admin.connect(), producer.connect()]));
  afterAll(async () => {
    await admin.deleteTopics({ topics });
    await Promise.all([admin.disconnect(), producer.disconnect(), transactional.disconnect()]);
  });
  const create = async (partitions = 3) => {
    const topic = `scratch-${randomUUID()}`;
    topics.push(topic);
    await createTopics(admin, [topic], { ...LOCAL_TOPIC_SHAPE, partitions });
    return topic;
  };
  return { brokers, admin, producer, transactional, create };
}
