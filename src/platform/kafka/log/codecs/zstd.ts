// Node 20 has no zstd, so this runs the reference library as WebAssembly. The package's own wrapper starts
// asynchronously and allocates whatever a header claims, so its Emscripten module is used directly.
// That module is not public API, which is why package.json pins the exact version.
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';

// TypeScript declares this global only in its browser libraries.
declare const WebAssembly: {
  Module: new (binary: Uint8Array) => object;
  Instance: new (module: object, imports: object) => object;
};

interface LibZstd {
  readonly HEAPU8: Uint8Array;
  instantiateWasm?: (imports: object, receive: (instance: object) => object) => object;
  init(): void;
  _malloc(bytes: number): number;
  _free(pointer: number): void;
  /** The number of bytes written, or a negated error code. */
  _ZSTD_decompress(output: number, capacity: number, input: number, length: number): number;
}

// From zstd_errors.h, where the numbers are stable.
const OUTPUT_TOO_SMALL = 70;
const FAULTS: Readonly<Record<number, string>> = {
  10: 'it is not in the frame format',
  22: 'a content checksum is wrong',
  32: 'a frame needs a dictionary',
  72: 'it is cut short or has stray bytes at its end',
};

let libZstd: LibZstd | undefined;

export function inflateZstd(compressed: Buffer, maxBytes: number): Buffer | null {
  const zstd = (libZstd ??= loadLibZstd());
  // Cheap for a small batch too: the module's heap is reused, and a page takes memory only once written.
  const input = zstd._malloc(compressed.length + maxBytes);
  if (input === 0) throw new Error(`there is no memory for ${maxBytes} bytes of output`);
  try {
    zstd.HEAPU8.set(compressed, input);
    const output = input + compressed.length;
    const result = zstd._ZSTD_decompress(output, maxBytes, input, compressed.length);
    if (result === -OUTPUT_TOO_SMALL) return null;
    if (result < 0) throw new Error(FAULTS[-result] ?? `it is corrupt (zstd error ${-result})`);
    return Buffer.from(zstd.HEAPU8.subarray(output, output + result));
  } finally {
    zstd._free(input);
  }
}

function loadLibZstd(): LibZstd {
  const load = createRequire(import.meta.url);
  const directory = dirname(load.resolve('@bokuweb/zstd-wasm'));
  const { Module: zstd } = load(join(directory, 'zstd.js')) as { Module: LibZstd };
  const compiled = new WebAssembly.Module(readFileSync(join(directory, 'zstd.wasm')));
  zstd.instantiateWasm = (imports, receive) => receive(new WebAssembly.Instance(compiled, imports));
  zstd.init();
  return zstd;
}
