// The frames are read here because the library's frame reader has no output limit, accepts a frame cut
// between blocks, and fills a buffer of the declared block size (up to 4 MiB) for the smallest batch.
import { createRequire } from 'node:module';
import type * as XxHash from '@node-rs/xxhash';
import type * as Lz4 from 'lz4-napi';
import { Cursor } from './cursor.js';

const FRAME_MAGIC = 0x184d2204;
const SKIPPABLE_MAGIC_PREFIX = 0x184d2a5;
const FLAG = { independentBlocks: 0x20, blockChecksums: 0x10, contentSize: 0x08, contentChecksum: 0x04 };
const VERSION_AND_DICTIONARY_BITS = 0xc3;
const VERSION_1_WITHOUT_DICTIONARY = 0x40;
const STORED_BLOCK_BIT = 0x8000_0000;
const END_MARK = 0;
const WINDOW_BYTES = 64 * 1024;
const MIN_MATCH_BYTES = 4;

interface Block {
  readonly bytes: Buffer;
  readonly isStored: boolean;
  readonly size: number;
}

interface Frame {
  readonly blocks: readonly Block[];
  readonly hasLinkedBlocks: boolean;
  readonly size: number;
  readonly checksum: number | null;
}

const load = createRequire(import.meta.url);
let lz4: typeof Lz4 | undefined;
let xxHash: typeof XxHash | undefined;

export function inflateLz4(compressed: Buffer, maxBytes: number): Buffer | null {
  const input = new Cursor(compressed);
  const frames: Frame[] = [];
  let size = 0;
  while (!input.atEnd) {
    const magic = input.uint32LE();
    if (magic >>> 4 === SKIPPABLE_MAGIC_PREFIX) {
      input.skip(input.uint32LE());
      continue;
    }
    if (magic !== FRAME_MAGIC) throw new Error('it is not in the frame format');
    const frame = readFrame(input, maxBytes - size);
    if (!frame) return null;
    frames.push(frame);
    size += frame.size;
  }

  const output = Buffer.allocUnsafe(size);
  let offset = 0;
  for (const frame of frames) {
    inflateFrame(frame, output.subarray(offset, offset + frame.size));
    offset += frame.size;
  }
  return output;
}

function readFrame(input: Cursor, maxBytes: number): Frame | null {
  const { flags, declaredSize } = readHeader(input);
  const blocks: Block[] = [];
  let frameSize = 0;
  for (let header = input.uint32LE(); header !== END_MARK; header = input.uint32LE()) {
    const bytes = input.take(header & ~STORED_BLOCK_BIT);
    if (flags & FLAG.blockChecksums && input.uint32LE() !== checksumOf(bytes))
      throw new Error('a block checksum is wrong');
    const isStored = header >= STORED_BLOCK_BIT;
    const size = isStored ? bytes.length : inflatedSize(bytes);
    frameSize += size;
    if (frameSize > maxBytes) return null;
    blocks.push({ bytes, isStored, size });
  }
  if (declaredSize !== null && declaredSize !== BigInt(frameSize))
    throw new Error(`a frame declares ${declaredSize} bytes but holds ${frameSize}`);
  return {
    blocks,
    hasLinkedBlocks: !(flags & FLAG.independentBlocks),
    size: frameSize,
    checksum: flags & FLAG.contentChecksum ? input.uint32LE() : null,
  };
}

function readHeader(input: Cursor): { flags: number; declaredSize: bigint | null } {
  const flags = input.peek(1)[0] ?? 0;
  const descriptor = input.take(flags & FLAG.contentSize ? 10 : 2);
  if ((flags & VERSION_AND_DICTIONARY_BITS) !== VERSION_1_WITHOUT_DICTIONARY)
    throw new Error('a frame has an unknown version or needs a dictionary');
  if (input.uint8() !== ((checksumOf(descriptor) >>> 8) & 0xff))
    throw new Error('a header checksum is wrong');
  return { flags, declaredSize: flags & FLAG.contentSize ? descriptor.readBigUInt64LE(2) : null };
}

/** A block does not state its size, but its literal and match lengths add up to it. */
function inflatedSize(block: Buffer): number {
  const input = new Cursor(block);
  let size = 0;
  for (;;) {
    const token = input.uint8();
    const literalBytes = readLength(input, token >>> 4);
    input.skip(literalBytes);
    size += literalBytes;
    if (input.atEnd) return size;
    input.skip(2); // the distance back to the match
    size += MIN_MATCH_BYTES + readLength(input, token & 0x0f);
  }
}

function readLength(input: Cursor, nibble: number): number {
  if (nibble < 0x0f) return nibble;
  let length = nibble;
  for (;;) {
    const byte = input.uint8();
    length += byte;
    if (byte < 0xff) return length;
  }
}

function inflateFrame({ blocks, hasLinkedBlocks, checksum }: Frame, output: Buffer): void {
  let offset = 0;
  for (const block of blocks) {
    const window = hasLinkedBlocks ? output.subarray(Math.max(0, offset - WINDOW_BYTES), offset) : null;
    output.set(block.isStored ? block.bytes : inflateBlock(block, window), offset);
    offset += block.size;
  }
  if (checksum !== null && checksum !== checksumOf(output)) throw new Error('a content checksum is wrong');
}

function inflateBlock({ bytes, size }: Block, window: Buffer | null): Buffer {
  const sizePrefixed = Buffer.allocUnsafe(4 + bytes.length);
  sizePrefixed.set(bytes, sizePrefixed.writeUInt32LE(size));
  lz4 ??= load('lz4-napi') as typeof Lz4;
  const inflated = lz4.uncompressSync(sizePrefixed, window?.length ? window : null);
  // A short block would leave uninitialised memory in the output.
  if (inflated.length !== size) throw new Error('a block is corrupt');
  return inflated;
}

function checksumOf(bytes: Buffer): number {
  xxHash ??= load('@node-rs/xxhash') as typeof XxHash;
  return xxHash.xxh32(bytes);
}
