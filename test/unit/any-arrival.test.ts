import fc from 'fast-check';
import { batchSizes, history, opening, shuffled, strays, withRepeats } from '../support/arbitrary-events.js';
import { MemoryLedger } from '../support/memory-ledger.js';
import { ModelInbox } from '../support/model-inbox.js';
import { ALL_REASONS, ALL_TYPES, type DetailedEntry, foldInOrder, ModelAccount } from '../support/model.js';

const seeded = { seed: 20270101, numRuns: 100 };

/** The drift is worked out when an entry is shown, so the store does not hold it. */
const asStored = (entries: DetailedEntry[]) => entries.map((entry) => ({ ...entry, driftMinor: undefined }));

function expectFoldOf(events: any[], ledger: MemoryLedger, accountId: string) {
  const model = new ModelAccount();
  const entries = events.map((event) => model.applyInDetail(event));
  expect(ledger.entries(accountId)).toEqual(asStored(entries));
  expect(ledger.standing(accountId)).toEqual(model.standing);
  return entries;
}

/** The ledger must end as the model does when it is given the same arrivals, and stay so through a replay. */
async function expectModelOf(delivered: any[], sizes: number[]) {
  const model = new ModelInbox();
  const endings = delivered.map((event) => model.receive(event));
  const expected = {
    entries: asStored(model.entries),
    standing: model.account.standing,
    parked: [...model.parked.keys()].sort((a, b) => a - b),
    quarantined: endings
      .flatMap((ending, offset) =>
        ['conflict', 'already_open'].includes(ending) ? `${offset} ${ending}` : [],
      )
      .sort(),
  };
  const ledger = await new MemoryLedger().consume(delivered, sizes);
  const actual = () => ({
    entries: ledger.entries('A'),
    standing: ledger.standing('A'),
    parked: ledger.store.parked
      .map(({ event }) => event.sequence!)
      .filter((sequence) => sequence > (ledger.store.accounts.get('A')?.openedSequence ?? 0)),
    quarantined: ledger.store.rejections.map(({ record, reason }) => `${record.offset} ${reason}`).sort(),
  });
  expect(actual()).toEqual(expected);

  const replay = await ledger.offer(delivered, 0n);
  expect(replay.endings.duplicate).toBe(delivered.length);
  expect(actual()).toEqual(expected);
  return { endings, entries: model.entries };
}

test('any shuffle, duplication and batching of numbered events gives the entries of an in-order fold', async () => {
  // B is adopted in mid-history. Its old events lack number 1, which could begin the account before the opening.
  const adopted = fc.integer({ min: 1, max: 60 }).chain((sequence) =>
    fc.record({
      old: history('B', 2, sequence - 1),
      b: fc
        .tuple(opening('B', fc.constant(sequence)), history('B', sequence + 1))
        .map(([open, later]) => [open, ...later]),
    }),
  );
  const deliveries = fc
    .tuple(history('A'), adopted)
    .chain(([a, { old, b }]) => withRepeats([...a, ...old, ...b]).map((delivered) => ({ a, b, delivered })));
  const outcomes = new Set<string>();

  await fc.assert(
    fc.asyncProperty(deliveries, batchSizes, async ({ a, b, delivered }, sizes) => {
      const ledger = await new MemoryLedger().consume(delivered, sizes);

      const entries = [...expectFoldOf(a, ledger, 'A'), ...expectFoldOf(b, ledger, 'B')];
      expect(
        ledger.store.parked.filter(({ event }) => event.accountId === 'A' || event.sequence! > b[0].sequence),
      ).toEqual([]);
      expect(ledger.store.rejections).toEqual([]);
      for (const { type, reason } of entries) outcomes.add(reason ?? type);
    }),
    seeded,
  );

  expect(outcomes).toEqual(new Set([...ALL_TYPES, ...ALL_REASONS]));
});

test('with unnumbered events, contradictions and openings too, batching and a replay change nothing', async () => {
  const openings = fc.array(opening('A', fc.oneof(fc.constant(0), fc.nat(150))), { maxLength: 2 });
  // The first number comes late, so that a long drain is under way when the rest arrive.
  const deliveries = fc
    .tuple(history('A'), strays('A'), strays('A'), openings)
    .chain(([numbered, early, late, opens]) =>
      fc
        .tuple(shuffled([...numbered.slice(1), ...early, ...opens]), withRepeats([...late, ...opens]))
        .map(([before, after]) => [...before, ...numbered.slice(0, 1), ...after]),
    );
  const outcomes = new Set<string>();

  await fc.assert(
    fc.asyncProperty(deliveries, batchSizes, async (delivered, sizes) => {
      const { endings, entries } = await expectModelOf(delivered, sizes);
      for (const ending of endings) outcomes.add(ending);
      for (const { type, reason } of entries) outcomes.add(reason ?? type);
    }),
    seeded,
  );

  expect(outcomes).toEqual(
    new Set([...ALL_TYPES, ...ALL_REASONS, 'entered', 'parked', 'duplicate', 'conflict', 'already_open']),
  );
});

test('a late opening is judged by the balance at its number, however far a drain has come', async () => {
  const claims = fc.array(fc.tuple(fc.nat(), fc.boolean()), { minLength: 1 });
  const endingsOfOpenings = new Set<string>();

  await fc.assert(
    fc.asyncProperty(history('A'), claims, batchSizes, async (numbered, claims, sizes) => {
      fc.pre(numbered.length > 0);
      const entries = foldInOrder(numbered);
      const opens = claims.map(([pick, agrees]) => {
        const { sequence, balanceAfterMinor } = entries[pick % entries.length]!;
        const amountMinor = agrees ? balanceAfterMinor : '1';
        return { accountId: 'A', sequence, type: 'open', amountMinor, currency: 'BRL' };
      });

      const { endings } = await expectModelOf([...numbered.slice(1), numbered[0], ...opens], sizes);
      for (const ending of endings.slice(numbered.length)) endingsOfOpenings.add(ending);
    }),
    { ...seeded, numRuns: 50 },
  );

  expect(endingsOfOpenings).toEqual(new Set(['duplicate', 'already_open']));
});
