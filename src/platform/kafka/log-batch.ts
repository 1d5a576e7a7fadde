import { crc32c } from '@node-rs/crc32';
import type { SourceRecord } from '../../kernel/records.js';
import { isStorableTime } from '../../kernel/time.js';
import { decompress, InflationLimitError } from './decompress.js';

/** Byte offsets in Kafka's record batch header (message format 2). */
const AT = {
  length: 8,
  body: 12,
  magic: 16,
  crc: 17,
  attributes: 21,
  lastOffsetDelta: 23,
  firstTimestamp: 27,
  maxTimestamp: 35,
  producerId: 43,
  count: 57,
  records: 61,
};
const FLAG = { codec: 0x07, logAppendTime: 0x08, transactional: 0x10, control: 0x20 };
const ABORT_MARKER = 0;

/** Reading again would not help, and skipping would lose money: the partition must stop. */
export class UnreadableBatchError extends Error {
  override readonly name = 'UnreadableBatchError';
}

/** Records as one producer request wrote them, left encoded until their turn so that waiting costs no heap. */
export class LogBatch {
  readonly firstOffset: bigint;
  readonly nextOffset: bigint;
  aborted = false;
  /** The memory that `records` took to inflate the batch. Any one record keeps all of it in use. */
  inflatedBytes = 0;
  private readonly attributes: number;

  private constructor(readonly bytes: Buffer) {
    this.firstOffset = bytes.readBigInt64BE(0);
    this.attributes = this.isCurrentFormat ? bytes.readInt16BE(AT.attributes) : 0;
    this.nextOffset =
      this.firstOffset + BigInt(this.isCurrentFormat ? bytes.readInt32BE(AT.lastOffsetDelta) + 1 : 1);
  }

  /** The whole batches in a fetched stretch of log, which may end in the middle of one. */
  static split(log: Buffer): LogBatch[] {
    const batches: LogBatch[] = [];
    for (let start = 0; start + AT.body <= log.length;) {
      const end = start + AT.body + log.readUInt32BE(start + AT.length);
      if (end > log.length) break;
      batches.push(new LogBatch(log.subarray(start, end)));
      start = end;
    }
    return batches;
  }

  /** Its place, and its checksum, which covers the records, their times and their producer. */
  get fingerprint(): string {
    return `${this.firstOffset}:${this.bytes.toString('hex', AT.crc, AT.attributes)}`;
  }

  /** Null unless the batch is part of a transaction. */
  get transactionalProducerId(): bigint | null {
    return this.attributes & FLAG.transactional ? this.bytes.readBigInt64BE(AT.producerId) : null;
  }

  get isAbortMarker(): boolean {
    if (!(this.attributes & FLAG.control)) return false;
    const [marker] = this.decode('', 0, this.bytes.subarray(AT.records));
    // A marker's key is a version and a type, of two bytes each.
    return marker?.key?.[2] === 0 && marker.key[3] === ABORT_MARKER;
  }

  /** The records that a reader of committed data may see. */
  records(topic: string, partition: number, maxInflatedBytes: number): Iterator<SourceRecord, undefined> {
    const place = `The batch at offset ${this.firstOffset} of ${topic} partition ${partition}`;
    if (!this.isCurrentFormat)
      throw new UnreadableBatchError(`${place} has a format from before Kafka 0.11.`);
    if (crc32c(this.bytes.subarray(AT.attributes)) !== this.bytes.readUInt32BE(AT.crc)) {
      throw new Error(`${place} fails its checksum`);
    }
    if (this.aborted || this.attributes & FLAG.control) return [].values();

    const codec = this.attributes & FLAG.codec;
    const stored = this.bytes.subarray(AT.records);
    if (codec === 0) return this.decode(topic, partition, stored);
    try {
      const inflated = decompress(codec, stored, maxInflatedBytes);
      this.inflatedBytes = inflated.length;
      return this.decode(topic, partition, inflated);
    } catch (error) {
      if (!(error instanceof InflationLimitError)) throw error;
      throw new UnreadableBatchError(
        `${place} inflates past ${maxInflatedBytes / 2 ** 20} MiB. To read it, raise KAFKA_MAX_INFLATED_MIB and restart.`,
      );
    }
  }

  private get isCurrentFormat(): boolean {
    return this.bytes[AT.magic] === 2;
  }

  private *decode(topic: string, partition: number, encoded: Buffer): Generator<SourceRecord, undefined> {
    const stampedByBroker = (this.attributes & FLAG.logAppendTime) !== 0;
    const base = this.bytes.readBigInt64BE(stampedByBroker ? AT.maxTimestamp : AT.firstTimestamp);
    const baseMs = Number(base);
    // After a first record stamped in nanoseconds, say, a sound time is further away than a double can count.
    const isNear = isStorableTime(baseMs);
    const reader = new RecordReader(encoded);
    for (let left = this.bytes.readInt32BE(AT.count); left > 0; left--) {
      const end = reader.varint() + reader.position;
      reader.position++; // Attributes, which no record uses.
      const ownMs = isNear ? baseMs + reader.varint() : Number(base + reader.bigVarint());
      const ms = stampedByBroker ? baseMs : ownMs;
      yield {
        topic,
        partition,
        offset: this.firstOffset + BigInt(reader.varint()),
        // A producer may write -1 for no time, or anything at all.
        timestampMs: ms >= 0 && isStorableTime(ms) ? ms : Date.now(),
        key: reader.bytes(),
        value: reader.bytes(),
      };
      reader.position = end;
    }
  }
}

class RecordReader {
  position = 0;
  private readonly memory: ArrayBufferLike;
  private readonly base: number;

  constructor(private readonly encoded: Buffer) {
    this.memory = encoded.buffer;
    this.base = encoded.byteOffset;
  }

  /** Zigzag encoded, seven bits a byte. */
  varint(): number {
    let zigzag = 0;
    for (let weight = 1; ; weight *= 128) {
      const byte = this.encoded[this.position++];
      if (byte === undefined) throw new RangeError('A record runs past the end of its batch');
      zigzag += (byte & 0x7f) * weight;
      if (byte < 0x80) return zigzag % 2 === 0 ? zigzag / 2 : -(zigzag + 1) / 2;
    }
  }

  bigVarint(): bigint {
    const start = this.position;
    this.varint();
    const digits = this.encoded.subarray(start, this.position);
    const zigzag = digits.reduceRight((higher, byte) => (higher << 7n) | BigInt(byte & 0x7f), 0n);
    return (zigzag >> 1n) ^ -(zigzag & 1n);
  }

  bytes(): Uint8Array | null {
    const length = this.varint();
    if (length < 0) return null;
    this.position += length;
    if (this.position > this.encoded.length) throw new RangeError('A record runs past the end of its batch');
    return new Uint8Array(this.memory, this.base + this.position - length, length);
  }
}
