import type { SourceRecord } from '../../../kernel/records.js';
import { isStorableTime } from '../../../kernel/time.js';

export interface SizedRecord extends SourceRecord {
  /** In bytes, with its headers. */
  readonly size: number;
}

/** What the records of one batch share. */
export interface EncodedRecords {
  readonly topic: string;
  readonly partition: number;
  readonly firstOffset: bigint;
  readonly baseMs: bigint;
  /** If so, `baseMs` is the time of every record. */
  readonly stampedByBroker: boolean;
  readonly count: number;
  readonly bytes: Buffer;
}

/** Reads the records of a batch (message format 2) one after another. */
export class RecordReader implements Iterator<SizedRecord, undefined> {
  private position = 0;
  private left: number;
  private readonly baseMs: number;
  private readonly shared: Shared;

  constructor(private readonly encoded: EncodedRecords) {
    this.left = encoded.count;
    this.baseMs = Number(encoded.baseMs);
    const { topic, partition, firstOffset, bytes } = encoded;
    this.shared = { topic, partition, firstOffset, memory: bytes.buffer };
  }

  next(): IteratorResult<SizedRecord, undefined> {
    return this.left-- > 0 ? { value: this.read() } : { done: true, value: undefined };
  }

  private read(): SizedRecord {
    const { bytes, stampedByBroker } = this.encoded;
    const size = this.varint();
    const end = this.position + size;
    this.position++; // Attributes, which no record uses.
    // After a first record stamped in nanoseconds, say, a sound time is further away than a double can count.
    const ownMs = isStorableTime(this.baseMs)
      ? this.baseMs + this.varint()
      : Number(this.encoded.baseMs + this.bigVarint());
    const offsetDelta = this.varint();
    const keyLength = this.varint();
    const keyStart = bytes.byteOffset + this.position;
    this.position += Math.max(keyLength, 0);
    const valueLength = this.varint();
    const valueStart = bytes.byteOffset + this.position;
    if (this.position + valueLength > end || end > bytes.length) throw pastTheEnd();
    this.position = end;

    // A producer may write -1 for no time, or anything at all.
    const ms = stampedByBroker ? this.baseMs : ownMs;
    const timestampMs = ms >= 0 && isStorableTime(ms) ? ms : Date.now();
    return new LogRecord(
      this.shared,
      size,
      offsetDelta,
      timestampMs,
      keyStart,
      keyLength,
      valueStart,
      valueLength,
    );
  }

  private bigVarint(): bigint {
    const start = this.position;
    this.varint();
    const digits = this.encoded.bytes.subarray(start, this.position);
    const zigzag = digits.reduceRight((higher, byte) => (higher << 7n) | BigInt(byte & 0x7f), 0n);
    return (zigzag >> 1n) ^ -(zigzag & 1n);
  }

  /** Zigzag encoded, seven bits a byte. */
  private varint(): number {
    let zigzag = 0;
    for (let weight = 1; ; weight *= 128) {
      const byte = this.encoded.bytes[this.position++];
      if (byte === undefined) throw pastTheEnd();
      zigzag += (byte & 0x7f) * weight;
      if (byte < 0x80) return zigzag < 2 ** 31 ? (zigzag >> 1) ^ -(zigzag & 1) : unzigzag(zigzag);
    }
  }
}

function unzigzag(zigzag: number): number {
  return zigzag % 2 === 0 ? zigzag / 2 : -(zigzag + 1) / 2;
}

function pastTheEnd(): Error {
  return new RangeError('A record runs past the end of its batch');
}

interface Shared extends Pick<EncodedRecords, 'topic' | 'partition' | 'firstOffset'> {
  readonly memory: ArrayBufferLike;
}

/** A record lives as long as its batch, so it holds only places: views of its bytes would triple its size. */
class LogRecord implements SizedRecord {
  constructor(
    private readonly shared: Shared,
    readonly size: number,
    private readonly offsetDelta: number,
    readonly timestampMs: number,
    private readonly keyStart: number,
    private readonly keyLength: number,
    private readonly valueStart: number,
    private readonly valueLength: number,
  ) {}

  get topic(): string {
    return this.shared.topic;
  }

  get partition(): number {
    return this.shared.partition;
  }

  get offset(): bigint {
    return this.shared.firstOffset + BigInt(this.offsetDelta);
  }

  get key(): Uint8Array | null {
    return this.keyLength < 0 ? null : new Uint8Array(this.shared.memory, this.keyStart, this.keyLength);
  }

  get value(): Uint8Array | null {
    return this.valueLength < 0
      ? null
      : new Uint8Array(this.shared.memory, this.valueStart, this.valueLength);
  }
}
