import { gunzipSync } from 'node:zlib';
import { messageOf } from '../../../kernel/user-error.js';
import { inflateLz4 } from './codecs/lz4.js';
import { inflateSnappy } from './codecs/snappy.js';
import { inflateZstd } from './codecs/zstd.js';

export class InflationLimitError extends Error {
  override readonly name = 'InflationLimitError';
}

/** Returns null if the data inflates past `maxBytes`. */
type Inflate = (compressed: Buffer, maxBytes: number) => Buffer | null;

const CODECS = new Map<number, { name: string; inflate: Inflate }>([
  [1, { name: 'gzip', inflate: inflateGzip }],
  [2, { name: 'snappy', inflate: inflateSnappy }],
  [3, { name: 'lz4', inflate: inflateLz4 }],
  [4, { name: 'zstd', inflate: inflateZstd }],
]);

/** Inflates the records section of a v2 record batch. `codec` is the low three bits of its attributes. */
export function decompress(codec: number, compressed: Buffer, maxBytes: number): Buffer {
  const known = CODECS.get(codec);
  if (!known) throw new Error(`unknown compression codec ${codec}`);
  let records: Buffer | null;
  try {
    if (compressed.length === 0) throw new Error('it is empty');
    records = known.inflate(compressed, maxBytes);
  } catch (error) {
    throw new Error(`cannot decompress the ${known.name} batch: ${messageOf(error)}`, { cause: error });
  }
  if (!records) throw new InflationLimitError(`the ${known.name} batch inflates past ${maxBytes} bytes`);
  return records;
}

function inflateGzip(compressed: Buffer, maxBytes: number): Buffer | null {
  try {
    return gunzipSync(compressed, { maxOutputLength: maxBytes });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ERR_BUFFER_TOO_LARGE') return null;
    throw error;
  }
}
