/*
 * kafkajs allocates a 512-byte buffer and several BigInts for every record that it encodes, which is the largest
 * cost of a send. This writes the same bytes into one buffer per partition.
 */
import { crc32c } from '@node-rs/crc32';
import Encoder from 'kafkajs/src/protocol/encoder.js';

const MAGIC = 2;
const LENGTH_END = 12;
const CRC_END = 21;
const HEADER_BYTES = 61;
/** A record's attributes, timestamp delta and header count: each a zero. */
const ZERO_BYTES = 3;

export interface ProducerId {
  /** kafkajs reads it as its own Long. */
  readonly producerId: { toString(): string };
  readonly producerEpoch: number;
}

interface PartitionData {
  readonly partition: number;
  readonly firstSequence: number;
  readonly messages: readonly { key: Buffer; value: Buffer }[];
}

export interface ProduceRequest extends ProducerId {
  readonly acks: number;
  readonly timeout: number;
  readonly topicData: readonly { topic: string; partitions: readonly PartitionData[] }[];
}

/** Versions 3 to 7 of the request, which are alike; with no transaction, compression or headers. */
export function encodeProduce(request: ProduceRequest): unknown {
  const { acks, timeout, topicData } = request;
  const encoder = new Encoder()
    .writeString(null)
    .writeInt16(acks)
    .writeInt32(timeout)
    .writeInt32(topicData.length);
  for (const { topic, partitions } of topicData) {
    encoder.writeString(topic).writeInt32(partitions.length);
    for (const data of partitions) encoder.writeInt32(data.partition).writeBytes(recordBatch(request, data));
  }
  return encoder;
}

function recordBatch(
  { producerId, producerEpoch }: ProducerId,
  { firstSequence, messages }: PartitionData,
): Buffer {
  const sizes = messages.map(
    ({ key, value }, index) =>
      ZERO_BYTES +
      varintSize(index) +
      varintSize(key.length) +
      key.length +
      varintSize(value.length) +
      value.length,
  );
  // What is skipped below stays zero.
  const batch = Buffer.alloc(sizes.reduce((sum, size) => sum + varintSize(size) + size, HEADER_BYTES));
  const now = BigInt(Date.now());

  let at = batch.writeInt32BE(batch.length - LENGTH_END, 8); // after the base offset
  batch.writeInt8(MAGIC, at + 4); // after the leader's epoch
  at = batch.writeInt32BE(messages.length - 1, CRC_END + 2); // after the attributes
  at = batch.writeBigInt64BE(now, at);
  at = batch.writeBigInt64BE(now, at);
  at = batch.writeBigInt64BE(BigInt(producerId.toString()), at);
  at = batch.writeInt16BE(producerEpoch, at);
  at = batch.writeInt32BE(firstSequence, at);
  at = batch.writeInt32BE(messages.length, at);
  messages.forEach(({ key, value }, index) => {
    at = writeVarint(batch, sizes[index] as number, at) + 2; // attributes and timestamp delta
    at = writeVarint(batch, index, at);
    at = writeSized(batch, key, at);
    at = writeSized(batch, value, at) + 1; // header count
  });
  batch.writeUInt32BE(crc32c(batch.subarray(CRC_END)), CRC_END - 4);
  return batch;
}

function writeSized(target: Buffer, bytes: Buffer, at: number): number {
  const start = writeVarint(target, bytes.length, at);
  target.set(bytes, start);
  return start + bytes.length;
}

/** Zigzag, which for a number that is never negative is doubling. */
function writeVarint(target: Buffer, value: number, at: number): number {
  let rest = value * 2;
  for (; rest > 0x7f; rest >>>= 7) target[at++] = (rest & 0x7f) | 0x80;
  target[at] = rest;
  return at + 1;
}

function varintSize(value: number): number {
  let size = 1;
  for (let rest = value * 2; rest > 0x7f; rest >>>= 7) size++;
  return size;
}
