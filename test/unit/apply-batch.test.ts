import { credit, debit, range } from '../support/events.js';
import { MemoryLedger } from '../support/memory-ledger.js';

test('each record ends in exactly one of five ways', async () => {
  const { endings } = await new MemoryLedger().offer([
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
    const ledger = new MemoryLedger();
    const identified = { eventId: 'e' };

    await ledger.offer([credit('A', 1, 5), credit('A', 1, 5, change)]);
    await ledger.offer([credit('B', 1, 5, identified), credit('B', 1, 5, { ...identified, ...change })]);

    expect(ledger.store.rejections).toMatchObject([
      { subjectId: 'A', detail: expect.stringContaining(field) },
    ]);
  },
);

const hold = { type: 'hold', holdId: 'h' };
const capture = { type: 'capture', holdId: 'h' };
const reversal = { type: 'reversal', reverses: 1, reversesEventId: 'e' };

test.each([
  ['conflict', hold, { holdId: 'other' }],
  ['conflict', hold, { force: true }],
  ['conflict', capture, { force: true }],
  ['conflict', capture, { final: false }],
  ['conflict', { type: 'release', holdId: 'h' }, { holdId: 'other' }],
  ['conflict', { type: 'limit' }, { amountMinor: 6 }],
  ['conflict', reversal, { reverses: 2 }],
  ['conflict', reversal, { reversesEventId: 'other' }],
  ['duplicate', capture, { final: true }],
  ['duplicate', hold, { final: false }],
  ['duplicate', reversal, { amountMinor: 6, force: true }],
  ['duplicate', { expectedBalanceMinor: 5 }, { expectedBalanceMinor: 6 }],
])('it is a %s when %j comes again with %j, whether entered or parked', async (ending, fields, change) => {
  const ledger = new MemoryLedger();
  const events = [credit('entered', 1, 5, fields), credit('parked', 9, 5, fields)];
  await ledger.offer(events);

  const { endings } = await ledger.offer(events.map((event) => ({ ...event, ...change })));

  expect(endings[ending === 'conflict' ? 'quarantined' : 'duplicate']).toBe(2);
});

test('a long drain takes several transactions, and an unnumbered event falls after all of it', async () => {
  const ledger = new MemoryLedger();
  await ledger.offer(range(2, 500).map((sequence) => credit('A', sequence, 1)));
  const closing = [credit('A', 1, 1), debit('A', 'sweep', 500), credit('B', 1, 7)];

  const first = await ledger.offer(closing);

  expect(first).toMatchObject({ complete: false, leftDraining: true });
  expect(ledger.store.nextOffset).toBe(499n);
  expect(ledger.entries('B')).toHaveLength(1);

  const second = await ledger.offer(closing);

  expect(second).toMatchObject({ complete: true, leftDraining: false });
  expect(ledger.entries('A').at(-1)).toMatchObject({
    sequence: null,
    eventId: 'sweep',
    reason: null,
    balanceAfterMinor: '0',
  });
});
