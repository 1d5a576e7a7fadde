import { keyIdOf, keyTextOf } from '../../src/cli/partitions/sample.js';
import { partitionsFor, remappedShare } from '../../src/cli/partitions/sizing.js';
import { range } from '../support/events.ts';

test.each([
  [8000, 1000, 10],
  [5000, 1000, 6],
  [10_000, 1000, 12],
  [10_001, 1000, 13],
  [0.035, 0.007, 6],
  [2.35, 0.47, 6],
  [0.001, 999_999_999, 1],
])('%d a second at %d a partition takes %d partitions, on either side', (rate, one, expected) => {
  const idle = { produceRate: 1, partitionWriteRate: 100, consumeRate: 1, partitionReadRate: 100 };
  expect(partitionsFor({ ...idle, produceRate: rate, partitionWriteRate: one })).toBe(expected);
  expect(partitionsFor({ ...idle, consumeRate: rate, partitionReadRate: one })).toBe(expected);
});

test('the remapped share is that of a count over all remainders', () => {
  for (const from of range(1, 24)) {
    for (const to of range(1, 24)) {
      const moved = range(1, from * to).filter((hash) => hash % from !== hash % to);
      expect(remappedShare(from, to)).toBeCloseTo(moved.length / (from * to), 12);
    }
  }
});

test('long keys stay apart in little room, and binary keys show in hexadecimal', () => {
  const [first, second] = ['a', 'b'].map((end) => keyIdOf(Buffer.from('é'.repeat(50_000) + end)));
  expect(first).not.toBe(second);
  expect(first.length).toBeLessThan(200);
  expect(keyTextOf(first)).toBe(`${'é'.repeat(64)}…`);
  expect(keyTextOf(keyIdOf(Buffer.from([0xff, 0])))).toBe('0xff00');
});
