import { createRequire } from 'node:module';
import type * as Snappy from 'snappy';
import { Cursor } from './cursor.js';

const XERIAL_MAGIC = Buffer.from('\x82SNAPPY\0', 'latin1');
const XERIAL_HEADER_BYTES = 16;
const MAX_VARINT_BITS = 35;

const load = createRequire(import.meta.url);
let snappy: typeof Snappy | undefined;

export function inflateSnappy(compressed: Buffer, maxBytes: number): Buffer | null {
  const blocks = startsWithXerialHeader(new Cursor(compressed)) ? xerialBlocks(compressed) : [compressed];
  // The library refuses a block that inflates to any size but the declared one, so the sum is a true bound.
  const size = blocks.reduce((sum, block) => sum + declaredSize(block), 0);
  if (size > maxBytes) return null;
  const { uncompressSync } = (snappy ??= load('snappy') as typeof Snappy);
  return Buffer.concat(blocks.map((block) => uncompressSync(block, { asBuffer: true }) as Buffer));
}

function startsWithXerialHeader(input: Cursor): boolean {
  return input.peek(XERIAL_MAGIC.length).equals(XERIAL_MAGIC);
}

/** This framing has no end mark: only the batch's CRC shows a cut that falls exactly between two blocks. */
function xerialBlocks(compressed: Buffer): Buffer[] {
  const input = new Cursor(compressed);
  const blocks: Buffer[] = [];
  while (!input.atEnd) {
    // The Java client also reads streams that were joined end to end.
    if (startsWithXerialHeader(input)) input.skip(XERIAL_HEADER_BYTES);
    blocks.push(input.take(input.uint32BE()));
  }
  return blocks;
}

function declaredSize(block: Buffer): number {
  const input = new Cursor(block);
  let size = 0;
  for (let shift = 0; shift < MAX_VARINT_BITS; shift += 7) {
    const byte = input.uint8();
    size += (byte & 0x7f) * 2 ** shift;
    if (byte < 0x80) return size;
  }
  throw new Error('a block has an invalid size');
}
