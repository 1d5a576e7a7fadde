import type { Batch } from 'kafkajs';
import Decoder from 'kafkajs/src/protocol/decoder.js';
import fetchResponse from 'kafkajs/src/protocol/requests/fetch/v11/response.js';
import { LogBatch } from '../log/log-batch.js';

/*
 * kafkajs 2.2.4 decodes every fetched record at once. In doing so it
 *  - delivers aborted records when transactions overlap, and takes a key of four zero bytes for a marker;
 *  - hides markers, so that a reader's position never reaches the end of the log;
 *  - overflows the stack on a batch of many records, inflates without limit, and knows only gzip;
 *  - checks no checksum.
 * With this mend each of its "messages" is a whole LogBatch, which the transport decodes when its turn comes.
 * It affects every kafkajs consumer in the process, so the exported producer must never apply it.
 */

export interface AbortedTransaction {
  readonly producerId: bigint;
  readonly firstOffset: bigint;
}

export function mendFetchResponse(): void {
  fetchResponse.decode = (data) => Promise.resolve(readResponse(new Decoder(data)));
}

/** What a fetch brought for one partition, and the offset that it asked for. */
export function fetched(batch: Batch): { fromOffset: bigint; logBatches: LogBatch[] } {
  const { fetchedOffset, messages } = batch as unknown as {
    fetchedOffset: string;
    messages: { logBatch?: LogBatch }[];
  };
  const logBatches = messages.map(({ logBatch }) => {
    if (!logBatch) throw new Error('The broker is too old: Kafka 2.8 or later is needed');
    return logBatch;
  });
  return { fromOffset: BigInt(fetchedOffset), logBatches };
}

/** A producer's batches are aborted from the first offset that the broker lists, up to its abort marker. */
export function markAborted(
  logBatches: readonly LogBatch[],
  transactions: readonly AbortedTransaction[],
): void {
  const upcoming = transactions.toSorted((a, b) => (a.firstOffset > b.firstOffset ? -1 : 1));
  const aborting = new Set<bigint>();
  for (const batch of logBatches) {
    const producerId = batch.transactionalProducerId;
    if (producerId === null) continue;
    for (let next; (next = upcoming.at(-1)) && next.firstOffset < batch.nextOffset; upcoming.pop()) {
      aborting.add(next.producerId);
    }
    if (batch.isAbortMarker) aborting.delete(producerId);
    else batch.aborted = aborting.has(producerId);
  }
}

function readResponse(decoder: Decoder): object {
  return {
    throttleTime: 0,
    clientSideThrottleTime: decoder.readInt32(),
    errorCode: decoder.readInt16(),
    sessionId: decoder.readInt32(),
    responses: decoder.readArray(() => ({
      topicName: decoder.readString(),
      partitions: decoder.readArray(() => readPartition(decoder)),
    })),
  };
}

function readPartition(decoder: Decoder): object {
  const readOffset = (): string => decoder.readInt64().toString();
  const header = {
    partition: decoder.readInt32(),
    errorCode: decoder.readInt16(),
    highWatermark: readOffset(),
    lastStableOffset: readOffset(),
    lastStartOffset: readOffset(),
  };
  const aborted = decoder.readArray(() => ({
    producerId: BigInt(readOffset()),
    firstOffset: BigInt(readOffset()),
  }));
  const preferredReadReplica = decoder.readInt32();
  // A copy, or a few records that wait would keep the other partitions' megabytes in memory too.
  const logBatches = LogBatch.split(Buffer.from(new Uint8Array(decoder.readBytes() ?? []).buffer));
  markAborted(logBatches, aborted);
  const messages = logBatches.map((logBatch) => ({ offset: `${logBatch.nextOffset - 1n}`, logBatch }));
  return { ...header, preferredReadReplica, messages };
}
