import fc from 'fast-check';
import { LogBatch, UnreadableBatchError } from '../../src/platform/kafka/log/log-batch.js';
import { markAborted } from '../../src/platform/kafka/mends/fetch-response.js';
import { asFetched, encodeBatch, encodeMarker } from '../support/encode-batch.js';
import { range } from '../support/events.js';

const seeded = { seed: 20270103, numRuns: 500 };

function read(batch: LogBatch | undefined) {
  return Array.from({ [Symbol.iterator]: () => batch!.records('events', 0, 2 ** 20) });
}

describe('aborted transactions', () => {
  const PLAIN = 3;
  const steps = fc.array(
    fc.record({
      producer: fc.nat(PLAIN),
      action: fc.constantFrom('write', 'write', 'abort', 'commit'),
      size: fc.integer({ min: 1, max: 3 }),
    }),
    { maxLength: 40, size: 'max' },
  );
  type Step = { producer: number; action: 'write' | 'abort' | 'commit'; size: number };

  /** A log whose transactions all end, with each batch's fate found by looking ahead for its producer's marker. */
  function logOf(given: Step[]) {
    const endings = range(0, PLAIN - 1).map((producer): Step => ({ producer, action: 'abort', size: 1 }));
    let nextOffset = 0;
    const log = [...given, ...endings].map(({ producer, action, size }) => {
      const first = nextOffset;
      if (producer !== PLAIN && action !== 'write')
        return { producer, action, offsets: [nextOffset++], bytes: encodeMarker(first, producer, action) };
      const offsets = range(first, (nextOffset += size) - 1);
      // Every key looks like an abort marker's.
      const records = offsets.map(() => ({ key: Buffer.alloc(4) }));
      const bytes = encodeBatch(first, records, producer === PLAIN ? {} : { producerId: producer });
      return { producer, action: 'write', offsets, bytes };
    });
    return log.map((batch, index) => ({
      ...batch,
      marker: log
        .slice(index)
        .find(({ producer, action }) => producer === batch.producer && action !== 'write'),
    }));
  }

  test('any fetch of any log gives exactly the committed records', () => {
    fc.assert(
      fc.property(steps, fc.nat(), fc.nat(), fc.nat(), (given, start, length, rotation) => {
        const log = logOf(given);
        const fetch = log.slice(start % log.length).slice(0, 1 + (length % log.length));
        // The broker lists, in no promised order, the aborted transactions that reach into the fetch.
        const listed = log
          .filter(({ marker }, index) => log.findIndex((other) => other.marker === marker) === index)
          .filter(({ action, marker }) => action === 'write' && marker?.action === 'abort')
          .filter(({ marker }) => marker!.offsets[0]! >= fetch[0]!.offsets[0]!)
          .map(({ producer, offsets }) => ({
            producerId: BigInt(producer),
            firstOffset: BigInt(offsets[0]!),
          }));
        listed.push(...listed.splice(0, rotation % (listed.length + 1)).reverse());
        const batches = asFetched(...fetch.map(({ bytes }) => bytes));

        markAborted(batches, listed);

        const committed = fetch.filter(
          ({ action, marker }) => action === 'write' && marker?.action !== 'abort',
        );
        expect(batches.flatMap(read).map(({ offset }) => Number(offset))).toEqual(
          committed.flatMap(({ offsets }) => offsets),
        );
      }),
      seeded,
    );
  });
});

test('keys, values and usable times come back as written, whatever stands beside them', () => {
  const bytes = fc.uint8Array({ maxLength: 200, size: 'max' }).map((array) => Buffer.from(array));
  const latest = BigInt(Date.parse('9999-12-31T23:59:59.999Z'));
  const record = fc.record({
    key: fc.option(bytes),
    value: fc.option(bytes),
    header: fc.option(bytes, { nil: undefined }),
    timestamp: fc.oneof(fc.bigInt(0n, latest), fc.bigInt(-1n, 2n ** 63n - 2n)),
  });
  const now = jest.spyOn(Date, 'now').mockReturnValue(1234);
  const copy = (view: Uint8Array | null) => view && Buffer.from(view);

  try {
    fc.assert(
      fc.property(fc.array(record, { minLength: 1 }), fc.boolean(), (records, gzip) => {
        const [batch] = asFetched(encodeBatch(7, records, { gzip }));

        expect(
          read(batch).map(({ key, value, timestampMs }) => [copy(key), copy(value), timestampMs]),
        ).toEqual(
          records.map(({ key, value, timestamp: ms }) => [
            key,
            value,
            ms >= 0 && ms <= latest ? Number(ms) : 1234,
          ]),
        );
      }),
      { ...seeded, numRuns: 200 },
    );
  } finally {
    now.mockRestore();
  }
});

const sample = () => encodeBatch(7, [{ value: Buffer.from('{"amountMinor":100}') }]);

test('a fetch that is cut anywhere gives only its whole batches', () => {
  const log = Buffer.concat([sample(), sample()]);

  for (const length of range(0, log.length))
    expect(LogBatch.split(log.subarray(0, length))).toHaveLength(Math.floor(length / sample().length));
});

test('any changed bit from the checksum on is caught, as a fault that a new fetch may mend', () => {
  for (const bit of range(17 * 8, sample().length * 8 - 1)) {
    const damaged = sample();
    damaged[bit >> 3]! ^= 1 << (bit & 7);

    expect(() => read(asFetched(damaged)[0])).toThrow(
      expect.objectContaining({
        name: 'Error',
        message: expect.stringMatching(/offset 7 .* fails its checksum/),
      }),
    );
  }
});

test('a batch in an older format stops the partition', () => {
  const old = sample().fill(1, 16, 17);

  expect(() => read(asFetched(old)[0])).toThrow(UnreadableBatchError);
});
