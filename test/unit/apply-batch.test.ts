import fc from 'fast-check';
import { knownCurrencies } from '../../src/kernel/currencies.js';
import { ApplyBatch } from '../../src/ledger/application/apply-batch.js';
import { credit, debit, range } from '../support/events.js';
import { MemoryStore } from '../support/memory-store.js';
import { foldInOrder } from '../support/model.js';

class Ledger {
  readonly store = new MemoryStore();
  readonly useCase = new ApplyBatch(this.store, knownCurrencies());

  offer(events: any[], firstOffset = this.store.nextOffset) {
    const place = { topic: 'events', partition: 0 };
    const records = events.map((event, index) => ({
      ...place,
      offset: firstOffset + BigInt(index),
      timestampMs: 0,
      key: Buffer.from(event.accountId),
      value: Buffer.from(JSON.stringify(event)),
    }));
    const stored = { nextOffset: firstOffset, fingerprint: '' };
    const reached = { nextOffset: firstOffset + BigInt(events.length), fingerprint: '' };
    return this.useCase.apply({
      records,
      spans: [{ ...place, groupId: 'ledger', firstOffset, stored, reached }],
    });
  }

  /** Drains finish only at the end, so batches meet them half done. */
  async consume(events: any[], batchSizes: number[]) {
    for (let start = 0, turn = 0; start < events.length; turn++) {
      const batch = events.slice(start, (start += batchSizes[turn % batchSizes.length]!));
      while (!(await this.offer(batch)).complete);
    }
    while (await this.useCase.continueDrains());
    return this;
  }

  entries(accountId: string) {
    return this.store.entries
      .filter(({ event }) => event.accountId === accountId)
      .map(({ event: { sequence, eventId }, reason, balanceAfterMinor }) => ({
        sequence,
        eventId,
        reason,
        balanceAfterMinor: String(balanceAfterMinor),
      }));
  }
}

const mostly = <T>(usual: fc.Arbitrary<T>, rare: fc.Arbitrary<T>) =>
  fc.oneof({ arbitrary: usual, weight: 15 }, { arbitrary: rare, weight: 1 });

const movement = fc.record({
  type: mostly(fc.constantFrom('credit', 'debit'), fc.constant('skip')),
  amountMinor: mostly(fc.nat(100).map(String), fc.constant('9223372036854775807')),
  currency: mostly(fc.constant('BRL'), fc.constant('USD')),
  force: mostly(fc.constant(false), fc.constant(true)),
  eventId: fc.option(
    fc.nat(400).map((n) => `e${n}`),
    { freq: 3 },
  ),
});

const history = (accountId: string) =>
  fc
    .array(movement, { maxLength: 200, size: 'max' })
    .map((events) => events.map((event, index) => ({ ...event, accountId, sequence: index + 1 })));

const shuffled = <T>(items: T[]) => fc.shuffledSubarray(items, { minLength: items.length });
const batchSizes = fc.array(fc.oneof(fc.integer({ min: 1, max: 4 }), fc.integer({ min: 1, max: 300 })), {
  minLength: 1,
});
const seeded = { seed: 20270101, numRuns: 100 };

test('any shuffle, duplication and batching of numbered events gives the entries of an in-order fold', async () => {
  const deliveries = fc.tuple(history('A'), history('B')).chain(([a, b]) =>
    fc.record({
      a: fc.constant(a),
      b: fc.constant(b),
      delivered: fc.subarray([...a, ...b]).chain((repeats) => shuffled([...a, ...b, ...repeats])),
    }),
  );
  await fc.assert(
    fc.asyncProperty(deliveries, batchSizes, async ({ a, b, delivered }, sizes) => {
      const ledger = await new Ledger().consume(delivered, sizes);

      expect(ledger.entries('A')).toEqual(foldInOrder(a));
      expect(ledger.entries('B')).toEqual(foldInOrder(b));
      expect(ledger.store.parked).toEqual([]);
      expect(ledger.store.rejections).toEqual([]);
    }),
    seeded,
  );
});

test('with unnumbered events and contradictions too, batching and a replay change nothing', async () => {
  const claim = fc.oneof(fc.constant('none'), fc.integer({ min: 1, max: 200 }));
  const strays = fc.array(
    fc.tuple(movement, claim).map(([event, sequence]) => ({ ...event, accountId: 'A', sequence })),
    {
      maxLength: 40,
      size: 'max',
    },
  );
  // The first number comes late, so that a long drain is under way when the rest arrive.
  const deliveries = fc
    .tuple(history('A'), strays, strays)
    .chain(([numbered, early, late]) =>
      shuffled([...numbered.slice(1), ...early]).map((before) => [
        ...before,
        ...numbered.slice(0, 1),
        ...late,
      ]),
    );
  const endingsOf = (ledger: Ledger) => ({
    entries: ledger.entries('A'),
    account: ledger.store.accounts.get('A'),
    quarantined: ledger.store.rejections.map(({ record, reason }) => `${record.offset} ${reason}`).sort(),
  });
  await fc.assert(
    fc.asyncProperty(deliveries, batchSizes, async (delivered, sizes) => {
      const inOneBatch = await new Ledger().consume(delivered, [delivered.length]);
      const inPieces = await new Ledger().consume(delivered, sizes);
      expect(endingsOf(inPieces)).toEqual(endingsOf(inOneBatch));

      const { endings } = await inPieces.offer(delivered, 0n);
      expect(endings.duplicate).toBe(delivered.length);
      expect(endingsOf(inPieces)).toEqual(endingsOf(inOneBatch));
    }),
    seeded,
  );
});

test('each record ends in exactly one of five ways', async () => {
  const { endings } = await new Ledger().offer([
    credit('A', 1, 100),
    debit('A', 2, 101),
    credit('A', 4, 1),
    credit('A', 1, 100),
    credit('A', 1, 999),
    credit('A', 3, -1),
  ]);

  expect(endings).toEqual({ posted: 1, declined: 1, parked: 1, duplicate: 1, quarantined: 2 });
});

test.each([
  ['reference', { reference: 'another' }],
  ['occurredAt', { occurredAt: 1700000000 }],
])(
  'a repeat with another %s is a conflict, unless an eventId says that it is the same',
  async (field, change) => {
    const ledger = new Ledger();
    const identified = { eventId: 'e' };

    await ledger.offer([credit('A', 1, 5), credit('A', 1, 5, change)]);
    await ledger.offer([credit('B', 1, 5, identified), credit('B', 1, 5, { ...identified, ...change })]);

    expect(ledger.store.rejections).toMatchObject([
      { subjectId: 'A', detail: expect.stringContaining(field) },
    ]);
  },
);

test('a long drain takes several transactions, and an unnumbered event falls after all of it', async () => {
  const ledger = new Ledger();
  await ledger.offer(range(2, 500).map((sequence) => credit('A', sequence, 1)));
  const closing = [credit('A', 1, 1), debit('A', 'sweep', 500), credit('B', 1, 7)];

  const first = await ledger.offer(closing);

  expect(first).toMatchObject({ complete: false, leftDraining: true });
  expect(ledger.store.nextOffset).toBe(499n);
  expect(ledger.entries('B')).toHaveLength(1);

  const second = await ledger.offer(closing);

  expect(second).toMatchObject({ complete: true, leftDraining: false });
  expect(ledger.entries('A').at(-1)).toEqual({
    sequence: null,
    eventId: 'sweep',
    reason: null,
    balanceAfterMinor: '0',
  });
});
