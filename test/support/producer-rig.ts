import { randomUUID } from 'node:crypto';
import { Kafka, logLevel } from 'kafkajs';
import type { Source } from '../../src/kernel/records.js';
import {
  OrderedProducer,
  type OrderedProducerOptions,
} from '../../src/platform/kafka/producer/ordered-producer.js';
import { TcpProxy } from './tcp-proxy.js';
import { eventually } from './wait.js';

export interface Stored extends Source {
  readonly key: string;
  readonly value: string;
}

export const brokers = (process.env.TEST_KAFKA_BROKERS as string).split(',');
export const kafka = new Kafka({ brokers, logLevel: logLevel.NOTHING });
const admin = kafka.admin();
const opened: { close(): Promise<void> }[] = [];

export async function closeAll(): Promise<void> {
  for (const resource of opened.splice(0).reverse()) await resource.close();
}

export function disconnectAdmin(): Promise<void> {
  return admin.disconnect();
}

export function closedLater<T extends { close(): Promise<void> }>(resource: T): T {
  opened.push(resource);
  return resource;
}

export async function createTopic(
  numPartitions = 3,
  settings: Record<string, string> = {},
  topic = topicName(),
) {
  const configEntries = Object.entries(settings).map(([name, value]) => ({ name, value }));
  await admin.createTopics({ topics: [{ topic, numPartitions, configEntries }], waitForLeaders: false });
  await eventually(() => admin.fetchTopicOffsets(topic));
  return topic;
}

export function topicName(): string {
  return `producer-${randomUUID()}`;
}

export function listTopics(): Promise<string[]> {
  return admin.listTopics();
}

/** A producer behind its own proxy, and whatever kafkajs would have printed for it. */
export async function proxiedProducer(options: OrderedProducerOptions = {}) {
  const proxy = closedLater(await TcpProxy.start(brokers[0] as string));
  const logged: string[] = [];
  const client = new Kafka({
    brokers,
    socketFactory: proxy.socketFactory,
    connectionTimeout: 30_000,
    logCreator:
      () =>
      ({ log }) =>
        void logged.push(log.message),
  });
  return { proxy, logged, producer: closedLater(new OrderedProducer(client, options)) };
}

/** Whether a chunk starts a Produce request: its length, API key 0, a version, an id, and the client's name. */
export function isProduce(chunk: Buffer): boolean {
  return chunk.length > 21 && chunk.readInt16BE(4) === 0 && chunk.toString('latin1', 14, 21) === 'kafkajs';
}

/** Everything in the topic, by partition and then offset. */
export async function readTopic(topic: string): Promise<Stored[]> {
  const total = (await admin.fetchTopicOffsets(topic)).reduce((sum, { high }) => sum + Number(high), 0);
  const stored: Stored[] = [];
  if (total === 0) return stored;
  const consumer = kafka.consumer({ groupId: topicName(), maxWaitTimeInMs: 50, retry: { retries: 10 } });
  try {
    await consumer.subscribe({ topic, fromBeginning: true });
    await consumer.run({
      autoCommit: false,
      eachBatch: async ({ batch: { partition, messages } }) => {
        for (const { offset, key, value } of messages) {
          stored.push({ topic, partition, offset: BigInt(offset), key: String(key), value: String(value) });
        }
      },
    });
    await eventually(() => stored.length >= total);
  } finally {
    await consumer.disconnect();
  }
  return inLogOrder(stored);
}

export function inLogOrder<T extends Source>(records: readonly T[]): T[] {
  return records.toSorted((a, b) => a.partition - b.partition || Number(a.offset - b.offset));
}

/** Sends, and returns the record as the topic should then hold it. */
export async function send(
  producer: OrderedProducer,
  topic: string,
  key: string,
  value: string,
): Promise<Stored> {
  return { ...(await producer.send(topic, key, Buffer.from(value))), key, value };
}
