import type { Kafka } from 'kafkajs';
import type { Source } from '../../../kernel/records.js';
import { IdempotentWriter, type OutgoingRecord } from './idempotent-writer.js';
import { NotAcknowledgedError } from './not-acknowledged-error.js';
import { type OrderedProducerOptions, withDefaults } from './producer-options.js';

export { NotAcknowledgedError, type OrderedProducerOptions };

/** Under the broker's default `message.max.bytes`, even if every record goes to one partition. */
const MAX_REQUEST_BYTES = 1_000_000;
/** No less than the lengths, offset and timestamp that Kafka adds to a record. */
const RECORD_OVERHEAD_BYTES = 16;
/** The most that one record's key and value may hold together. */
export const MAX_SEND_BYTES = MAX_REQUEST_BYTES - RECORD_OVERHEAD_BYTES;

interface Call extends OutgoingRecord {
  readonly reject: (error: unknown) => void;
}

/** The calls that go into one request. */
interface Batch {
  readonly calls: Call[];
  readonly connects: { resolve(): void; reject(error: unknown): void }[];
  /** That of its first call, and so the earliest of all that wait behind it too. */
  readonly deadline: number;
  readonly stopLingering: () => void;
  bytes: number;
  isDue: boolean;
}

/** Gathers calls into requests and sends those one at a time, so that records keep the order of the calls. */
export class OrderedProducer {
  private readonly options: Required<OrderedProducerOptions>;
  private readonly writer: IdempotentWriter;
  private readonly queue: Batch[] = [];
  private pendingBytes = 0;
  private refusing = false;
  private draining: Promise<void> | undefined;
  private closing: Promise<void> | undefined;

  constructor(kafka: Kafka, options: OrderedProducerOptions = {}) {
    this.options = withDefaults(options);
    this.writer = new IdempotentWriter(kafka, this.options.retries, this.options.timeoutMs);
  }

  /** Optional: makes the first contact with Kafka now, and fails as a send would. It is no health check. */
  connect(): Promise<void> {
    return new Promise((resolve, reject) => {
      this.admit(0);
      const batch = this.batchWithRoom(0);
      batch.connects.push({ resolve, reject });
      this.release(batch);
    });
  }

  /**
   * Resolves once every in-sync replica has the record. Otherwise rejects with NotAcknowledgedError, or with
   * RangeError past MAX_SEND_BYTES. `value` is not copied: leave it unchanged until then.
   */
  send(topic: string, key: string, value: Buffer, partition?: number): Promise<Source> {
    return new Promise((resolve, reject) => {
      const keyBytes = Buffer.from(key);
      const bytes = sizeOf(keyBytes, value);
      this.admit(bytes);
      const acknowledge = (source: Source): void => {
        this.pendingBytes -= bytes;
        resolve(source);
      };
      this.enqueue({ topic, key: keyBytes, value, partition, acknowledge, reject }, bytes);
    });
  }

  /** As `send` for each in turn, without the cost of a promise for each. */
  sendAll(topic: string, records: readonly { key: Buffer; value: Buffer }[]): Promise<void> {
    return new Promise((resolve, reject) => {
      let left = records.length;
      if (left === 0) return resolve();
      const bytes = records.reduce((sum, { key, value }) => sum + sizeOf(key, value), 0);
      this.admit(bytes);
      const acknowledge = (): void => {
        if (--left > 0) return;
        this.pendingBytes -= bytes;
        resolve();
      };
      for (const { key, value } of records)
        this.enqueue({ topic, key, value, partition: undefined, acknowledge, reject }, sizeOf(key, value));
    });
  }

  /** Sends what is waiting, then disconnects. Never rejects: each call reports its own outcome. */
  close(): Promise<void> {
    return (this.closing ??= this.flushAndDisconnect());
  }

  private async flushAndDisconnect(): Promise<void> {
    for (const batch of this.queue) this.release(batch);
    await this.draining;
    this.writer.disconnect();
  }

  private admit(bytes: number): void {
    if (this.closing) throw new NotAcknowledgedError('closed', 'the producer is closed');
    const { maxPendingBytes } = this.options;
    // Refusals go on until all that is waiting has gone: a small record must not overtake a large one.
    this.refusing = (this.refusing && this.pendingBytes > 0) || this.pendingBytes + bytes > maxPendingBytes;
    if (this.refusing) {
      throw new NotAcknowledgedError('overloaded', `more than ${maxPendingBytes} bytes would be waiting`);
    }
  }

  private enqueue(call: Call, bytes: number): void {
    const batch = this.batchWithRoom(bytes);
    batch.calls.push(call);
    batch.bytes += bytes;
    this.pendingBytes += bytes;
    if (batch.bytes >= this.options.batchBytes) this.release(batch);
  }

  private batchWithRoom(bytes: number): Batch {
    const last = this.queue.at(-1);
    if (last && last.bytes + bytes <= MAX_REQUEST_BYTES) return last;
    if (last) this.release(last);
    const batch: Batch = {
      calls: [],
      connects: [],
      deadline: performance.now() + this.options.timeoutMs,
      stopLingering: after(this.options.lingerMs, () => this.release(batch)),
      bytes: 0,
      isDue: false,
    };
    this.queue.push(batch);
    return batch;
  }

  /** Lets a batch go at its turn. Until then it still takes calls. */
  private release(batch: Batch): void {
    if (batch.isDue) return;
    batch.isDue = true;
    batch.stopLingering();
    // Deferred, so that the rest of a caller's loop joins the same request.
    this.draining ??= Promise.resolve().then(() => this.drain());
  }

  private async drain(): Promise<void> {
    for (let batch = this.queue[0]; batch?.isDue; batch = this.queue[0]) {
      this.queue.shift();
      try {
        await this.writer.write(batch.calls, batch.deadline);
        for (const connect of batch.connects) connect.resolve();
      } catch (error) {
        this.failFrom(batch, error);
      }
    }
    this.draining = undefined;
  }

  /** What waits behind a failed batch must not overtake it. Calls already acknowledged stay resolved. */
  private failFrom(failed: Batch, error: unknown): void {
    this.pendingBytes = 0;
    for (const batch of [failed, ...this.queue.splice(0)]) {
      batch.stopLingering();
      for (const call of [...batch.calls, ...batch.connects]) call.reject(error);
    }
  }
}

/** What a record takes in a request. */
function sizeOf(key: Buffer, value: Buffer): number {
  const size = key.length + value.length;
  if (size > MAX_SEND_BYTES)
    throw new RangeError(`The record has ${size} bytes; the limit is ${MAX_SEND_BYTES}.`);
  return size + RECORD_OVERHEAD_BYTES;
}

/** Runs `action` after `ms`, or for 0 at the end of this turn of the event loop. Returns how to cancel it. */
function after(ms: number, action: () => void): () => void {
  if (ms === 0) {
    const immediate = setImmediate(action);
    return () => clearImmediate(immediate);
  }
  const timer = setTimeout(action, ms);
  return () => clearTimeout(timer);
}
