import { gzipSync } from 'node:zlib';
import { crc32c } from '@node-rs/crc32';
import { LogBatch } from '../../src/platform/kafka/log/log-batch.js';

export interface PlainRecord {
  /** Where compaction has left holes, this is more than the record's index. */
  offsetDelta?: number;
  timestamp?: bigint;
  key?: Buffer | null;
  value?: Buffer | null;
  header?: Buffer;
}

export interface BatchShape {
  gzip?: boolean;
  /** Makes the batch part of a transaction. */
  producerId?: number;
  control?: boolean;
}

/** A batch in Kafka's message format 2. */
export function encodeBatch(firstOffset: number, records: PlainRecord[], shape: BatchShape = {}): Buffer {
  const firstTimestamp = records[0]!.timestamp ?? 0n;
  const encoded = Buffer.concat(
    records.map(({ offsetDelta, timestamp = 0n, key = null, value = null, header }, index) =>
      sized(
        Buffer.concat([
          ...[Buffer.alloc(1), varint(timestamp - firstTimestamp), varint(offsetDelta ?? index)],
          ...[sized(key), sized(value)],
          ...(header ? [varint(1), sized(Buffer.from('header')), sized(header)] : [varint(0)]),
        ]),
      ),
    ),
  );
  const batch = Buffer.concat([Buffer.alloc(61), shape.gzip ? gzipSync(encoded) : encoded]);
  const transactional = shape.producerId !== undefined;
  batch.writeBigInt64BE(BigInt(firstOffset), 0);
  batch.writeInt32BE(batch.length - 12, 8);
  batch.writeInt8(2, 16);
  batch.writeInt16BE((shape.gzip ? 1 : 0) | (transactional ? 0x10 : 0) | (shape.control ? 0x20 : 0), 21);
  batch.writeInt32BE(records.at(-1)!.offsetDelta ?? records.length - 1, 23);
  batch.writeBigInt64BE(firstTimestamp, 27);
  batch.writeBigInt64BE(BigInt(shape.producerId ?? -1), 43);
  batch.writeInt32BE(records.length, 57);
  batch.writeUInt32BE(crc32c(batch.subarray(21)), 17);
  return batch;
}

export function encodeMarker(offset: number, producerId: number, ending: 'abort' | 'commit'): Buffer {
  const key = Buffer.from([0, 0, 0, ending === 'abort' ? 0 : 1]);
  return encodeBatch(offset, [{ key, value: Buffer.alloc(6) }], { producerId, control: true });
}

export const asFetched = (...batches: Buffer[]) => LogBatch.split(Buffer.concat(batches));

function sized(bytes: Buffer | null): Buffer {
  return bytes === null ? varint(-1) : Buffer.concat([varint(bytes.length), bytes]);
}

function varint(value: number | bigint): Buffer {
  const bytes: number[] = [];
  let zigzag = (BigInt(value) << 1n) ^ (BigInt(value) >> 63n);
  for (; zigzag > 0x7fn; zigzag >>= 7n) bytes.push(Number(zigzag & 0x7fn) | 0x80);
  return Buffer.from([...bytes, Number(zigzag)]);
}
