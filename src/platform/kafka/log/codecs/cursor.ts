/** Reads a buffer from front to back. Unlike `subarray`, it throws when the bytes run out. */
export class Cursor {
  private offset = 0;

  constructor(private readonly bytes: Buffer) {}

  get atEnd(): boolean {
    return this.offset === this.bytes.length;
  }

  /** Returns the offset of the first skipped byte. */
  skip(length: number): number {
    const start = this.offset;
    if (length > this.bytes.length - start) throw new Error('it is cut short');
    this.offset += length;
    return start;
  }

  take(length: number): Buffer {
    return this.bytes.subarray(this.skip(length), this.offset);
  }

  peek(length: number): Buffer {
    return this.bytes.subarray(this.offset, this.offset + length);
  }

  uint8(): number {
    return this.bytes[this.skip(1)] ?? 0;
  }

  uint32LE(): number {
    return this.bytes.readUInt32LE(this.skip(4));
  }

  uint32BE(): number {
    return this.bytes.readUInt32BE(this.skip(4));
  }
}
