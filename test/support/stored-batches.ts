import { mendFetchResponse } from '../../src/platform/kafka/mends/fetch-response.js';
import type { TestLedger } from './test-ledger.js';

const CODECS = ['none', 'gzip', 'snappy', 'lz4', 'zstd'];
const MAX_BYTES = 2 ** 26;

/** The batches as the broker holds them. A producer may split a batch, or leave it uncompressed, unasked. */
export async function storedBatches(ledger: TestLedger, partition: number, fromOffset: number | string) {
  mendFetchResponse();
  const partitions = [{ partition, fetchOffset: String(fromOffset), maxBytes: MAX_BYTES }];
  const cluster = clusterOf(ledger);
  try {
    await cluster.connect();
    const { responses } = await cluster.brokerPool.seedBroker.fetch({
      maxBytes: MAX_BYTES,
      topics: [{ topic: ledger.topic, partitions }],
    });
    return (responses[0].partitions[0].messages as any[]).map(({ logBatch: { bytes } }) => ({
      codec: CODECS[bytes[22] & 0x07],
      records: bytes.readInt32BE(57) as number,
      bytes: bytes.length as number,
    }));
  } finally {
    await cluster.disconnect();
  }
}

/** kafkajs's public way to fetch needs a consumer group. */
function clusterOf({ kafka }: TestLedger) {
  const key = Object.getOwnPropertySymbols(kafka).find(({ description }) =>
    description!.endsWith('createCluster'),
  );
  return (kafka as any)[key!]({});
}
