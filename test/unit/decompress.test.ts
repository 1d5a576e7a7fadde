import { gzipSync } from 'node:zlib';
import { compressFrameSync } from 'lz4-napi';
import { compressSync as snappyBlock } from 'snappy';
import { decompress, InflationLimitError } from '../../src/platform/kafka/log/decompress.js';

const CODEC = { gzip: 1, snappy: 2, lz4: 3, zstd: 4 };
type CodecName = keyof typeof CODEC;
const MIB = 1024 * 1024;
const LIMIT = 64 * MIB;

const deposits = (count: number) => Buffer.from('deposit 25.00 EUR; '.repeat(count));
const base64 = (text: string) => Buffer.from(text, 'base64');
const hex = (text: string) => Buffer.from(text, 'hex');
const repeated = (part: Buffer, count: number) => Buffer.concat(Array<Buffer>(count).fill(part));

// deposits(20), written through kafka-clients 4.1.1: Compression.of(name).build().wrapForOutput(out, (byte) 2).
const JAVA = {
  gzip: base64('H4sIAAAAAAAA/0tJLcgvzixRMDLVMzBQcA0NslZIGRWijxAA/dzAO3wBAAA='),
  snappy: base64('glNOQVBQWQAAAAABAAAAAQAAACj8AkhkZXBvc2l0IDI1LjAwIEVVUjsg/hMA/hMA/hMA/hMA/hMAohMA'),
  lz4: base64('BCJNGGBAgh8AAAD/BGRlcG9zaXQgMjUuMDAgRVVSOyATAP9SUEVVUjsgAAAAAA=='),
  zstd: base64('KLUv/QBY1AAAmGRlcG9zaXQgMjUuMDAgRVVSOyABAM1MnWEBAAA='),
};
// deposits(4000) through `lz4 -B4 -BD -BX --content-size`: two linked blocks and every optional check.
const LZ4_LINKED = base64(
  'BCJNGFxA4CgBAAAAAAATHgEAAP8EZGVwb3NpdCAyNS4wMCBFVVI7IBMA/////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////9VQZGVwb3O/ifkFMgAAAA/7///////////////////////////////////////////////////////wUEVVUjsgfbl6xAAAAADbfk64',
);
// deposits(4000) through `zstd`, which declares the size and adds a checksum.
const ZSTD_SIZED = base64('KLUv/aTgKAEA3QAAmGRlcG9zaXQgMjUuMDAgRVVSOyABAJVRLJ9h0AEbTQ==');

const SAMPLES: [CodecName, string, Buffer, Buffer][] = [
  ['gzip', 'from the Java client', JAVA.gzip, deposits(20)],
  ['snappy', 'from the Java client', JAVA.snappy, deposits(20)],
  ['snappy', 'as a raw block', snappyBlock(deposits(20)), deposits(20)],
  ['lz4', 'from the Java client', JAVA.lz4, deposits(20)],
  ['lz4', 'with linked blocks', LZ4_LINKED, deposits(4000)],
  ['lz4', 'with a stored block', compressFrameSync(deposits(1)), deposits(1)],
  ['zstd', 'from the Java client', JAVA.zstd, deposits(20)],
  ['zstd', 'with a declared size', ZSTD_SIZED, deposits(4000)],
];

function xerial(block: Buffer, count: number): Buffer {
  const length = Buffer.alloc(4);
  length.writeUInt32BE(block.length);
  return Buffer.concat([JAVA.snappy.subarray(0, 16), repeated(Buffer.concat([length, block]), count)]);
}

/** One frame with no declared size, made of run-length blocks of 128 KiB. */
function zstdZeros(mebibytes: number): Buffer {
  return Buffer.concat([hex('28b52ffd0058'), repeated(hex('02001000'), mebibytes * 8), hex('010000')]);
}

function withByte(bytes: Buffer, index: number, change: (byte: number) => number): Buffer {
  const copy = Buffer.from(bytes);
  const offset = index < 0 ? bytes.length + index : index;
  copy[offset] = change(bytes.readUInt8(offset));
  return copy;
}
const damaged = (bytes: Buffer, index: number) => withByte(bytes, index, (byte) => byte ^ 1);

function expectUnreadable(name: CodecName, compressed: Buffer): void {
  expect(() => decompress(CODEC[name], compressed, LIMIT)).toThrow(`cannot decompress the ${name} batch: `);
}

describe.each(SAMPLES)('%s %s', (name, _form, compressed, plain) => {
  it('is read at a limit of exactly its size', () => {
    expect(decompress(CODEC[name], compressed, plain.length).equals(plain)).toBe(true);
  });

  it('is refused at a limit one byte lower', () => {
    expect(() => decompress(CODEC[name], compressed, plain.length - 1)).toThrow(InflationLimitError);
  });

  it('is refused wherever it is cut', () => {
    for (let length = 0; length < compressed.length; length++)
      expectUnreadable(name, compressed.subarray(0, length));
  });
});

describe.each(['gzip', 'snappy', 'lz4', 'zstd'] as const)('%s', (name) => {
  it('reads joined streams, under one limit', () => {
    const joined = repeated(JAVA[name], 2);
    expect(decompress(CODEC[name], joined, LIMIT)).toEqual(deposits(40));
    expect(() => decompress(CODEC[name], joined, deposits(39).length)).toThrow(InflationLimitError);
  });

  it('refuses data that is not compressed', () => {
    expectUnreadable(name, deposits(20));
  });
});

describe('a batch that inflates hugely', () => {
  const zeros = Buffer.alloc(MIB);

  it.each<[CodecName, Buffer]>([
    ['gzip', repeated(gzipSync(zeros), 100)],
    ['snappy', xerial(snappyBlock(zeros), 100)],
    ['lz4', repeated(compressFrameSync(zeros), 100)],
    ['zstd', zstdZeros(8192)],
  ])('is refused, and the next batch is read: %s', (name, compressed) => {
    expect(() => decompress(CODEC[name], compressed, LIMIT)).toThrow(InflationLimitError);
    expect(decompress(CODEC[name], JAVA[name], LIMIT)).toEqual(deposits(20));
  });

  it('is refused on the word of a snappy header that claims 4 GiB', () => {
    expect(() => decompress(CODEC.snappy, hex('ffffffff0f0061'), LIMIT)).toThrow(InflationLimitError);
  });
});

it.each<[CodecName, string, Buffer]>([
  ['gzip', 'a wrong checksum', damaged(JAVA.gzip, -8)],
  ['snappy', 'too low a declared size', withByte(snappyBlock(deposits(20)), 1, (byte) => byte - 1)],
  ['snappy', 'too high a declared size', withByte(snappyBlock(deposits(20)), 1, (byte) => byte + 1)],
  ['lz4', 'a wrong header checksum', damaged(JAVA.lz4, 6)],
  ['lz4', 'a wrong block checksum', damaged(LZ4_LINKED, -9)],
  ['lz4', 'a wrong content checksum', damaged(LZ4_LINKED, -1)],
  ['lz4', 'a match before its start', withByte(JAVA.lz4, 32, () => 0xff)],
  ['lz4', 'a match at distance zero', withByte(JAVA.lz4, 32, () => 0)],
  ['zstd', 'a wrong checksum', damaged(ZSTD_SIZED, -1)],
  ['zstd', 'a wrong declared size', damaged(ZSTD_SIZED, 5)],
  ['zstd', 'a declared size of 1 TiB for one byte', hex('28b52ffdc058000000000001000009000061')],
])('refuses %s with %s', (name, _fault, compressed) => {
  expectUnreadable(name, compressed);
});

it.each(['lz4', 'zstd'] as const)('passes over a skippable %s frame', (name) => {
  const compressed = Buffer.concat([hex('502a4d1802000000abcd'), JAVA[name]]);
  expect(decompress(CODEC[name], compressed, LIMIT)).toEqual(deposits(20));
});

it('returns zstd output that the next call leaves alone', () => {
  const first = decompress(CODEC.zstd, JAVA.zstd, LIMIT);
  expect(decompress(CODEC.zstd, zstdZeros(1), LIMIT).equals(Buffer.alloc(MIB))).toBe(true);
  expect(first).toEqual(deposits(20));
});

it.each([0, 5])('refuses codec %d', (codec) => {
  expect(() => decompress(codec, JAVA.gzip, LIMIT)).toThrow(`unknown compression codec ${codec}`);
});
