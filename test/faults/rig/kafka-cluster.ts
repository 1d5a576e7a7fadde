import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import kafkajs, { type Admin, type EachBatchPayload } from 'kafkajs';
import {
  type KafkaBroker,
  newClusterId,
  startKafkaBroker,
} from '../../../src/platform/local-stack/kafka-broker.js';
import { Restartable } from './restartable.js';

export const SESSION_TIMEOUT_MS = 3_000;

export interface NodePorts {
  readonly port: number;
  readonly controllerPort: number;
}

export interface TopicRecord {
  readonly partition: number;
  readonly key: string;
  readonly value: string;
}

/** One broker, or several that replicate everything. A node's id is its index plus one. */
export class KafkaCluster {
  readonly nodes: Restartable<KafkaBroker>[];
  readonly addresses: string[];
  readonly replication: number;
  readonly minInsyncReplicas: number;
  private clients = 0;
  private clientsMade = 0;

  constructor(directory: string, ports: NodePorts[], signal: AbortSignal) {
    const clusterId = newClusterId();
    this.addresses = ports.map(({ port }) => `127.0.0.1:${port}`);
    this.replication = ports.length;
    this.minInsyncReplicas = Math.min(2, ports.length);
    const voters = ports.map(({ controllerPort }, index) => `${index + 1}@127.0.0.1:${controllerPort}`);
    const properties = {
      'controller.quorum.voters': voters.join(),
      'offsets.topic.replication.factor': this.replication,
      'min.insync.replicas': this.minInsyncReplicas,
      'group.min.session.timeout.ms': SESSION_TIMEOUT_MS,
      // How soon a dead broker's partitions get new leaders.
      'broker.session.timeout.ms': 4_000,
      // Killing a process loses nothing that it has written, so syncing each send would only cost time.
      'log.flush.interval.messages': Number.MAX_SAFE_INTEGER,
    };
    this.nodes = ports.map(
      (nodePorts, index) =>
        new Restartable(() =>
          startKafkaBroker({
            ...nodePorts,
            directory: join(directory, `kafka-${index + 1}`),
            clusterId,
            signal,
            properties: { ...properties, 'node.id': index + 1 },
          }),
        ),
    );
  }

  client(retry: { retries: number }) {
    // A client that does not retry tries only its first address, and that broker may be the dead one.
    const first = this.clientsMade++ % this.addresses.length;
    return new kafkajs.Kafka({
      brokers: [...this.addresses.slice(first), ...this.addresses.slice(0, first)],
      logLevel: kafkajs.logLevel.NOTHING,
      connectionTimeout: 5_000,
      requestTimeout: 10_000,
      retry: { ...retry, initialRetryTime: 50 },
    });
  }

  /** A new client each time: one that has lived through a fault may hold dead connections and old leaders. */
  async ask<T>(question: (admin: Admin) => Promise<T>) {
    const admin = this.client({ retries: this.nodes.length }).admin();
    try {
      await admin.connect();
      return await question(admin);
    } finally {
      await admin.disconnect();
    }
  }

  async partitionsOf(topic: string) {
    const { topics } = await this.ask((admin) => admin.fetchTopicMetadata({ topics: [topic] }));
    return topics[0]!.partitions;
  }

  /** Gives each record that the topic has now, once and in its partition's order, read with plain kafkajs. */
  async readAll(topic: string, take: (record: TopicRecord) => void) {
    const offsets = await this.ask((admin) => admin.fetchTopicOffsets(topic));
    const unread = new Map(offsets.map(({ partition, high }) => [partition, { next: 0, end: Number(high) }]));
    const isDone = () => [...unread.values()].every(({ next, end }) => next >= end);
    if (isDone()) return;
    const consumer = this.client({ retries: 10 }).consumer({ groupId: randomUUID(), maxWaitTimeInMs: 100 });
    try {
      await consumer.connect();
      await consumer.subscribe({ topic, fromBeginning: true });
      await new Promise<void>((resolve, reject) => {
        consumer.on(consumer.events.CRASH, ({ payload }) => reject(payload.error));
        const eachBatch = async ({ batch: { partition, messages } }: EachBatchPayload) => {
          const range = unread.get(partition)!;
          for (const { offset, key, value } of messages) {
            if (Number(offset) < range.next) continue;
            take({ partition, key: String(key), value: String(value) });
            range.next = Number(offset) + 1;
          }
          if (isDone()) resolve();
        };
        consumer.run({ autoCommit: false, eachBatch }).catch(reject);
      });
    } finally {
      await consumer.disconnect();
    }
  }

  /** Whether every partition, those of the groups' offsets too, has a leader and all its replicas in sync. */
  async isWhole() {
    const { topics } = await this.ask((admin) => admin.fetchTopicMetadata());
    return (
      topics.length > 0 &&
      topics.every(({ partitions }) =>
        partitions.every(({ leader, isr }) => leader > 0 && isr.length === this.replication),
      )
    );
  }
}
