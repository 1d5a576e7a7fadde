import { randomUUID } from 'node:crypto';
import type { Admin, EachBatchPayload, Kafka } from 'kafkajs';
import { UserError } from '../../../kernel/user-error.js';
import { UnreadableBatchError } from '../log/log-batch.js';
import type { SizedRecord } from '../log/record-reader.js';
import { fetched, mendFetchResponse } from '../mends/fetch-response.js';
import { RecordQueue } from './record-queue.js';

const FETCH_BYTES = 4 * 2 ** 20;
const QUOTA = { records: 1_000, bytes: FETCH_BYTES };
const STALL_MS = 60_000;

/** A partition's offsets from `from`, up to but not including `end`. */
export interface Stretch {
  readonly partition: number;
  readonly from: bigint;
  readonly end: bigint;
}

export interface Reading {
  readonly topic: string;
  readonly stretches: readonly Stretch[];
  readonly maxInflatedBytes: number;
}

/** All that each partition holds now, short of any transaction that is still open. */
export async function stretchesOf(admin: Admin, topic: string): Promise<Stretch[]> {
  // Asking for the offsets of a missing topic could create it.
  if (!(await admin.listTopics()).includes(topic)) throw new UserError(`Kafka has no topic ${topic}.`);
  return (await admin.fetchTopicOffsets(topic))
    .map(({ partition, low, high }) => ({ partition, from: BigInt(low), end: BigInt(high) }))
    .sort((first, second) => first.partition - second.partition);
}

/** Hands on the committed records, each partition's in order, and commits nothing. The time leaves out joining. */
export async function readTopic(
  kafka: Kafka,
  { topic, stretches, maxInflatedBytes }: Reading,
  take: (record: SizedRecord) => void,
): Promise<{ elapsedMs: number }> {
  const groupId = `convoy-ledger-read-${randomUUID()}`;
  const unread = new Map(
    stretches
      .filter(({ from, end }) => from < end)
      .map(({ partition, from, end }) => [
        partition,
        { end, queue: new RecordQueue({ groupId, topic, partition }, from, maxInflatedBytes) },
      ]),
  );
  if (unread.size === 0) return { elapsedMs: 0 };

  mendFetchResponse();
  const consumer = kafka.consumer({
    groupId,
    allowAutoTopicCreation: false,
    maxWaitTimeInMs: 100,
    maxBytesPerPartition: FETCH_BYTES,
    maxBytes: 4 * FETCH_BYTES,
    retry: { retries: 4, restartOnFailure: () => Promise.resolve(false) },
  });
  let finish!: (failure?: Error) => void;
  const finished = new Promise<Error | undefined>((resolve) => (finish = resolve));
  // Records that are deleted meanwhile never come, and Kafka does not say so.
  const stall = setTimeout(
    () => finish(new UserError(`Kafka sent nothing more of ${topic} for ${STALL_MS / 1000} s.`)),
    STALL_MS,
  );
  let joinedAt: number | undefined;

  function receive(payload: EachBatchPayload): void {
    const { batch } = payload;
    const reading = unread.get(batch.partition);
    if (!reading) return void payload.pause();
    const { queue, end } = reading;
    queue.push(fetched(batch).logBatches.filter(({ nextOffset }) => nextOffset > queue.endOffset));
    while (queue.batches.length > 0 && queue.nextOffset < end) {
      for (const record of queue.take(QUOTA).records) if (record.offset < end) take(record as SizedRecord);
    }
    payload.resolveOffset(batch.lastOffset());
    stall.refresh();
    if (queue.nextOffset < end) return;
    unread.delete(batch.partition);
    payload.pause();
    if (unread.size === 0) finish();
  }

  consumer.on(consumer.events.CRASH, ({ payload }) => finish(payload.error));
  consumer.on(consumer.events.GROUP_JOIN, () => {
    joinedAt ??= performance.now();
    for (const [partition, { queue }] of unread)
      consumer.seek({ topic, partition, offset: queue.endOffset.toString() });
  });
  try {
    await consumer.connect();
    await consumer.subscribe({ topics: [topic], fromBeginning: true });
    await consumer.run({
      autoCommit: false,
      eachBatchAutoResolve: false,
      // kafkajs would answer a failure by fetching the same records again.
      eachBatch: (payload) => Promise.resolve(payload).then(receive).catch(finish),
    });
    const failure = await finished;
    if (failure) throw failure instanceof UnreadableBatchError ? new UserError(failure.message) : failure;
    return { elapsedMs: performance.now() - (joinedAt as number) };
  } finally {
    clearTimeout(stall);
    await consumer.disconnect();
  }
}
