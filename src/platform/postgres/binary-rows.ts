const COPY_HEADER = Buffer.from('PGCOPY\n\xff\r\n\0\0\0\0\0\0\0\0\0', 'latin1');
const POSTGRES_EPOCH_MS = Date.UTC(2000, 0, 1);
const MICROSECONDS_PER_MS = 1000;
const NULL_LENGTH = -1;
const NUMERIC_BASE = 10_000n;
const NUMERIC_NEGATIVE = 0x4000;

/** Writes values in PostgreSQL's binary format: each is its length, then its bytes. */
export class BinaryRows {
  length = 0;
  private buffer = Buffer.allocUnsafe(1024);
  private view = viewOf(this.buffer);

  startCopy(): void {
    this.reserve(COPY_HEADER.length);
    this.length += COPY_HEADER.copy(this.buffer, this.length);
  }

  startRow(columns: number): void {
    this.reserve(2);
    this.view.setInt16(this.length, columns);
    this.length += 2;
  }

  endCopy(): void {
    this.startRow(-1);
  }

  startArray(length: number, elementType: number): void {
    const [dimensions, flags, firstIndex] = [1, 0, 1];
    for (const word of [dimensions, flags, elementType, length, firstIndex]) this.word(word);
  }

  /** What was written since the last call. */
  take(): Buffer {
    const written = Buffer.from(this.buffer.subarray(0, this.length));
    this.length = 0;
    return written;
  }

  boolean(value: boolean | null): void {
    if (value === null) return this.null();
    const start = this.field(1);
    this.buffer[start] = value ? 1 : 0;
  }

  integer(value: number): void {
    const start = this.field(4);
    this.view.setInt32(start, value);
  }

  bigint(value: bigint | null): void {
    if (value === null) return this.null();
    const start = this.field(8);
    this.view.setBigInt64(start, value);
  }

  /** A safe integer times `scale`, into a bigint column. In two halves, since BigInt arithmetic is slow. */
  count(value: number | null, scale = 1): void {
    if (value === null) return this.null();
    const high = Math.floor(value / 2 ** 32);
    const low = (value - high * 2 ** 32) * scale;
    const start = this.field(8);
    this.view.setInt32(start, high * scale + Math.floor(low / 2 ** 32));
    this.view.setUint32(start + 4, low >>> 0);
  }

  /** A whole number of any size. */
  numeric(value: bigint): void {
    const digits: number[] = [];
    for (let rest = value < 0n ? -value : value; rest > 0n; rest /= NUMERIC_BASE) {
      digits.unshift(Number(rest % NUMERIC_BASE));
    }
    const [weight, sign, scale] = [digits.length - 1, value < 0n ? NUMERIC_NEGATIVE : 0, 0];
    const words = [digits.length, weight, sign, scale, ...digits];
    const start = this.field(2 * words.length);
    words.forEach((word, index) => this.view.setInt16(start + 2 * index, word));
  }

  timestamp(ms: number | null): void {
    if (ms === null) this.null();
    else this.count(ms - POSTGRES_EPOCH_MS, MICROSECONDS_PER_MS);
  }

  bytes(value: Uint8Array | null): void {
    if (value === null) return this.null();
    const start = this.field(value.length);
    this.buffer.set(value, start);
  }

  text(value: string | null): void {
    if (value === null) return this.null();
    const start = this.field(value.length);
    const { buffer } = this;
    // For short ASCII, which ids are, this loop is several times faster than a call into Buffer#write.
    for (let index = 0; index < value.length; index++) {
      const code = value.charCodeAt(index);
      if (code > 0x7f) {
        this.length = start - 4;
        return this.bytes(Buffer.from(value));
      }
      buffer[start + index] = code;
    }
  }

  private null(): void {
    this.word(NULL_LENGTH);
  }

  private word(value: number): void {
    this.reserve(4);
    this.view.setInt32(this.length, value);
    this.length += 4;
  }

  /** Writes a value's length, and gives the place for its bytes. */
  private field(size: number): number {
    this.reserve(4 + size);
    this.view.setInt32(this.length, size);
    this.length += 4 + size;
    return this.length - size;
  }

  private reserve(size: number): void {
    if (this.length + size <= this.buffer.length) return;
    const larger = Buffer.allocUnsafe(Math.max(4 * this.buffer.length, this.length + size));
    this.buffer.copy(larger, 0, 0, this.length);
    this.buffer = larger;
    this.view = viewOf(larger);
  }
}

/** PostgreSQL's ids for these types. */
const ELEMENT_TYPES = { boolean: 16, bigint: 20, count: 20, text: 25, numeric: 1700 };

/** A query's array parameter. pg would quote and escape each element, and the server parse it again. */
export function arrayOf<Kind extends keyof typeof ELEMENT_TYPES, Item>(
  kind: Kind,
  items: readonly Item[],
  valueOf: (item: Item) => Parameters<BinaryRows[Kind]>[0],
): Buffer {
  const out = new BinaryRows();
  const write = out[kind].bind(out) as (value: unknown) => void;
  out.startArray(items.length, ELEMENT_TYPES[kind]);
  for (const item of items) write(valueOf(item));
  return out.take();
}

function viewOf(buffer: Buffer): DataView {
  return new DataView(buffer.buffer, buffer.byteOffset, buffer.length);
}
