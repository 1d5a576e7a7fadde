import { ftruncateSync } from 'node:fs';
import type { FileHandle } from 'node:fs/promises';
import { xxh32 } from '@node-rs/xxhash';
import type { Keeper } from './check.js';
import { append } from './scratch-file.js';

const MAX_EVENTS = 1000;
/** Well under the API's limit, and within what proxies allow by default. */
const MAX_BODY_BYTES = 1_000_000;
const [OPEN, COMMA, CLOSE] = [0x5b, 0x2c, 0x5d];

export interface Request {
  readonly events: number;
  /** A JSON array. The lane's next request overwrites it. */
  readonly body: Buffer<ArrayBuffer>;
}

class Lane {
  readonly body = Buffer.allocUnsafe(MAX_BODY_BYTES);
  bytes = 0;
  events = 0;
  readonly stored: { position: number; bytes: number; events: number }[] = [];
}

/**
 * The checked events, as request bodies in a scratch file, so that what is sent is exactly what was checked.
 * An account's events are all in one lane, in the file's order.
 */
export class Outbox implements Keeper {
  private lanes: Lane[];
  private size = 0;

  constructor(
    private readonly file: FileHandle,
    laneCount: number,
  ) {
    this.lanes = Array.from({ length: laneCount }, () => new Lane());
  }

  keep(accountId: string, record: Buffer): void {
    const lane = this.lanes[xxh32(accountId) % this.lanes.length] as Lane;
    if (lane.events === MAX_EVENTS || lane.bytes + record.length + 2 > MAX_BODY_BYTES) this.store(lane);
    lane.body[lane.bytes++] = lane.events++ === 0 ? OPEN : COMMA;
    lane.body.set(record, lane.bytes);
    lane.bytes += record.length;
  }

  clear(): void {
    ftruncateSync(this.file.fd);
    this.size = 0;
    this.lanes = this.lanes.map(() => new Lane());
  }

  /** Each lane's requests. */
  seal(): AsyncIterable<Request>[] {
    for (const lane of this.lanes) if (lane.events > 0) this.store(lane);
    return this.lanes.map((lane) => this.requestsOf(lane));
  }

  private store(lane: Lane): void {
    lane.body[lane.bytes++] = CLOSE;
    append(this.file, lane.body.subarray(0, lane.bytes));
    lane.stored.push({ position: this.size, bytes: lane.bytes, events: lane.events });
    this.size += lane.bytes;
    lane.bytes = lane.events = 0;
  }

  private async *requestsOf({ stored, body }: Lane): AsyncGenerator<Request> {
    for (const { position, bytes, events } of stored) {
      const { bytesRead } = await this.file.read(body, 0, bytes, position);
      yield { events, body: body.subarray(0, bytesRead) };
    }
  }
}
