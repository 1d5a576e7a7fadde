import fc from 'fast-check';
import { UnreadableBatchError } from '../../src/platform/kafka/log/log-batch.js';
import { RecordQueue } from '../../src/platform/kafka/consumer/record-queue.js';
import { asFetched, encodeBatch, encodeMarker, type PlainRecord } from '../support/encode-batch.js';
import { range } from '../support/events.js';

const MIB = 2 ** 20;
const queueAt = (offset: number) =>
  new RecordQueue({ groupId: 'ledger', topic: 'events', partition: 0 }, BigInt(offset), MIB);
const offsetsOf = ({ records }: ReturnType<RecordQueue['take']>) =>
  records.map(({ offset }) => Number(offset));

const shapes = fc.array(
  fc.record({
    kind: fc.constantFrom('plain', 'gzip', 'aborted', 'marker'),
    records: fc.array(fc.record({ size: fc.nat(20), hole: fc.constantFrom(0, 0, 2) }), { minLength: 1 }),
  }),
  { minLength: 1 },
);
const quotas = fc.array(
  fc.record({ records: fc.integer({ min: 1, max: 15 }), bytes: fc.integer({ min: 1, max: 300 }) }),
  { minLength: 1 },
);

function logOf(given: { kind: string; records: { size: number; hole: number }[] }[]) {
  const visible: number[] = [];
  let end = 0;
  const batches = given.map(({ kind, records }) => {
    const first = end;
    if (kind === 'marker') return asFetched(encodeMarker(end++, 1, 'commit'))[0]!;
    const written = records.map(({ size, hole }): PlainRecord => {
      end += hole + 1;
      if (kind !== 'aborted') visible.push(end - 1);
      return { offsetDelta: end - 1 - first, value: Buffer.alloc(size) };
    });
    const [batch] = asFetched(encodeBatch(first, written, { gzip: kind === 'gzip' }));
    return Object.assign(batch!, { aborted: kind === 'aborted' });
  });
  return { batches, visible, end };
}

test('from any offset and under any quotas, each record comes once and in order', () => {
  fc.assert(
    fc.property(shapes, quotas, fc.nat(), fc.integer({ min: 1, max: 4 }), (given, quotas, at, perFetch) => {
      const { batches, visible, end } = logOf(given);
      const start = at % end;
      const unfetched = batches.filter(({ nextOffset }) => nextOffset > start);
      const queue = queueAt(start);

      for (let turn = 0; unfetched.length > 0 || queue.bytes > 0; turn++) {
        queue.push(unfetched.splice(0, perFetch));
        const quota = quotas[turn % quotas.length]!;
        const from = queue.nextOffset;
        const taken = queue.take(quota);

        // The position that is stored with the records must pass exactly them, and name its own batch.
        expect(queue.nextOffset).toBeGreaterThan(from);
        expect(offsetsOf(taken)).toEqual(
          visible.filter((offset) => offset >= from && offset < queue.nextOffset),
        );
        expect(taken.lastRead).toBe(batches.find(({ nextOffset }) => nextOffset >= queue.nextOffset));
        expect(taken.records.length).toBeLessThanOrEqual(quota.records);
        const bytesBeforeLast = taken.records.slice(0, -1).reduce((sum, { value }) => sum + value!.length, 0);
        expect(bytesBeforeLast).toBeLessThan(quota.bytes);
      }

      expect(queue).toMatchObject({ nextOffset: BigInt(end), endOffset: BigInt(end), bytes: 0 });
    }),
    { seed: 20270104, numRuns: 300 },
  );
});

describe('what precedes a batch that cannot be read is given, and the position never passes it', () => {
  const damaged = encodeBatch(1, [{ value: Buffer.from('100') }]);
  damaged.write('9', damaged.lastIndexOf('100'));

  test.each([
    ['a bad checksum', damaged, /fails its checksum/],
    [
      'too much inflation',
      encodeBatch(1, [{ value: Buffer.alloc(MIB) }], { gzip: true }),
      UnreadableBatchError,
    ],
  ])('%s', (_, unreadable, fault) => {
    const queue = queueAt(0);
    queue.push(asFetched(encodeBatch(0, [{}]), unreadable, encodeBatch(2, [{}])));
    const quota = { records: 10, bytes: 4 * MIB };

    expect(offsetsOf(queue.take(quota))).toEqual([0]);
    expect(() => queue.take(quota)).toThrow(fault);
    expect(queue.nextOffset).toBe(1n);
  });
});

test('the quota bounds memory even when all that inflates is headers', () => {
  const record = { value: Buffer.from('{}'), header: Buffer.alloc(MIB / 2) };
  const queue = queueAt(0);
  queue.push(asFetched(...range(0, 9).map((offset) => encodeBatch(offset, [record], { gzip: true }))));

  expect(offsetsOf(queue.take({ records: 1000, bytes: MIB }))).toEqual([0, 1]);
});
