import { randomBytes, randomUUID } from 'node:crypto';
import { messageOf, UserError } from '../../kernel/user-error.js';
import { readTopic, stretchesOf } from '../../platform/kafka/consumer/read-topic.js';
import { NotAcknowledgedError, OrderedProducer } from '../../platform/kafka/producer/ordered-producer.js';
import { createTopics } from '../../platform/kafka/topics.js';
import type { Cluster } from '../cluster.js';

const WRITE_MS = 2_000;
const MAX_WRITTEN_BYTES = 128 * 2 ** 20;
const WAVE_BYTES = 2 ** 19;
const RETENTION_MS = 3_600_000;
const STOP_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'];
const KEY = 'key';

export interface Measurement {
  readonly records: number;
  readonly recordBytes: number;
  readonly replication: number;
  readonly writeRate: number;
  readonly readRate: number;
}

/** Fills a one-partition topic of its own, reads it back and deletes it, after a Ctrl-C too. */
export async function measurePartition(cluster: Cluster, recordBytes: number): Promise<Measurement> {
  const controller = new AbortController();
  const abort = (): void => controller.abort();
  for (const name of STOP_SIGNALS) process.on(name, abort);
  try {
    return await measureUnless(controller.signal, cluster, recordBytes);
  } finally {
    for (const name of STOP_SIGNALS) process.off(name, abort);
  }
}

async function measureUnless(
  signal: AbortSignal,
  cluster: Cluster,
  recordBytes: number,
): Promise<Measurement> {
  const { admin, kafka } = cluster;
  const topic = `convoy-ledger-measure-${randomUUID()}`;
  const replication = Math.min(3, (await admin.describeCluster()).brokers.length);
  const minInsyncReplicas = Math.min(2, replication);
  await createTopics(admin, [topic], {
    partitions: 1,
    replication,
    minInsyncReplicas,
    retentionMs: RETENTION_MS,
  });
  try {
    const writeRate = await fill(new OrderedProducer(kafka), topic, randomBytes(recordBytes), signal);
    let records = 0;
    const stretches = await stretchesOf(admin, topic);
    const { elapsedMs } = await readTopic(kafka, { ...cluster, topic, stretches }, () => {
      stopIfAborted(signal);
      records++;
    });
    return { records, recordBytes, replication, writeRate, readRate: rateOf(records, elapsedMs) };
  } catch (error) {
    throw error instanceof NotAcknowledgedError ? new UserError(error.message) : error;
  } finally {
    await admin.deleteTopics({ topics: [topic] }).catch((error: unknown) => {
      console.error(`Delete the topic ${topic} yourself, as Kafka would not: ${messageOf(error)}`);
      process.exitCode = 1;
    });
  }
}

async function fill(
  producer: OrderedProducer,
  topic: string,
  value: Buffer,
  signal: AbortSignal,
): Promise<number> {
  try {
    // The first write also connects and finds the leader.
    await producer.send(topic, KEY, value);
    const length = Math.min(5_000, Math.ceil(WAVE_BYTES / value.length));
    const startedAt = performance.now();
    let records = 0;
    const sendWaves = async (): Promise<void> => {
      while (performance.now() - startedAt < WRITE_MS && records * value.length < MAX_WRITTEN_BYTES) {
        stopIfAborted(signal);
        records += length;
        await Promise.all(Array.from({ length }, () => producer.send(topic, KEY, value)));
      }
    };
    // One wave gathers while the other is in flight.
    await Promise.all([sendWaves(), sendWaves()]);
    return rateOf(records, performance.now() - startedAt);
  } finally {
    await producer.close();
  }
}

function stopIfAborted(signal: AbortSignal): void {
  if (signal.aborted) throw new UserError('The measurement was stopped.');
}

function rateOf(records: number, elapsedMs: number): number {
  return Math.ceil((1000 * records) / elapsedMs);
}
