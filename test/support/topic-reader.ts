import { randomUUID } from 'node:crypto';
import type { Kafka } from 'kafkajs';
import { eventually } from './wait.js';

/** Reads a topic of JSON from its beginning, as another team's service would. */
export async function readTopic(kafka: Kafka, topic: string) {
  const records: { key: string; text: string; value: any }[] = [];
  const consumer = kafka.consumer({ groupId: randomUUID(), maxWaitTimeInMs: 100 });
  await consumer.subscribe({ topic, fromBeginning: true });
  await consumer.run({
    autoCommit: false,
    eachBatch: async ({ batch }) => {
      for (const { key, value } of batch.messages) {
        records.push({ key: String(key), text: String(value), value: JSON.parse(String(value)) });
      }
    },
  });
  return {
    records,
    /** The first copy of each record, once there are that many. */
    distinct: (count: number) =>
      eventually(() => {
        const first = [...new Map(records.map((record) => [record.text, record])).values()];
        return first.length >= count && first;
      }),
    close: () => consumer.disconnect(),
  };
}
