import { crc32c } from '@node-rs/crc32';
import { decompress, InflationLimitError } from './decompress.js';
import { RecordReader, type SizedRecord } from './record-reader.js';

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

  get count(): number {
    return this.isCurrentFormat ? this.bytes.readInt32BE(AT.count) : 1;
  }

  get latestMs(): number {
    return this.isCurrentFormat ? Number(this.bytes.readBigInt64BE(AT.maxTimestamp)) : 0;
  }

  /** Null unless the batch is part of a transaction. */
  get transactionalProducerId(): bigint | null {
    return this.attributes & FLAG.transactional ? this.bytes.readBigInt64BE(AT.producerId) : null;
  }

  get isAbortMarker(): boolean {
    if (!(this.attributes & FLAG.control)) return false;
    const marker = this.reader('', 0, this.bytes.subarray(AT.records)).next().value;
    // A marker's key is a version and a type, of two bytes each.
    return marker?.key?.[2] === 0 && marker.key[3] === ABORT_MARKER;
  }

  /** The records that a reader of committed data may see. */
  records(topic: string, partition: number, maxInflatedBytes: number): Iterator<SizedRecord, undefined> {
    const place = `The batch at offset ${this.firstOffset} of ${topic} partition ${partition}`;
    if (!this.isCurrentFormat)
      throw new UnreadableBatchError(`${place} has a format from before Kafka 0.11.`);
    if (crc32c(this.bytes.subarray(AT.attributes)) !== this.bytes.readUInt32BE(AT.crc)) {
      throw new Error(`${place} fails its checksum`);
    }
    if (this.aborted || this.attributes & FLAG.control) return [].values();

    const codec = this.attributes & FLAG.codec;
    const stored = this.bytes.subarray(AT.records);
    try {
      return this.reader(
        topic,
        partition,
        codec === 0 ? stored : decompress(codec, stored, maxInflatedBytes),
      );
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

  private reader(topic: string, partition: number, bytes: Buffer): RecordReader {
    const stampedByBroker = (this.attributes & FLAG.logAppendTime) !== 0;
    const baseMs = this.bytes.readBigInt64BE(stampedByBroker ? AT.maxTimestamp : AT.firstTimestamp);
    const { count } = this;
    return new RecordReader({
      topic,
      partition,
      firstOffset: this.firstOffset,
      baseMs,
      stampedByBroker,
      count,
      bytes,
    });
  }
}
