import { runCli } from '../support/cli.js';
import { credit, debit, limit, open, range } from '../support/events.js';
import { TestLedger } from '../support/test-ledger.js';

const ACCOUNTS = 100_000;
const STEP = 10_000;

test('100,000 accounts move in while their topic is live', async () => {
  const ledger = await TestLedger.create();
  try {
    await ledger.start();
    // Account n is copied at its event n + 5, and every event adds 1. Its live events lie on both sides of the copy.
    const live = (n: number, step: number) => credit(`${n}`, n + 5 + step, 1);
    for (let first = 1; first <= ACCOUNTS; first += STEP) {
      const some = range(first, first + STEP - 1);
      await ledger.publish(some.flatMap((n) => (n % 2 ? [live(n, 0), live(n, 1)] : [])));
      await Promise.all([
        // The opens come from another program, which does not key them.
        ledger.publish(
          some.map((n) => open(`${n}`, n + 5, n + 5)),
          { key: null },
        ),
        ledger.publish(some.flatMap((n) => (n % 2 ? [] : [live(n, 1), live(n, -1)]))),
      ]);
    }
    await ledger.publish([
      limit('overdrawn', 'limit', 50),
      ...range(1001, 4000).map((sequence) => debit('overdrawn', sequence, 1)),
    ]);
    await ledger.caughtUp();
    await ledger.publish([open('overdrawn', 2000, 1950)]);
    await ledger.caughtUp();

    const [found] = await ledger.sql(`SELECT
      (SELECT count(*)::integer FROM accounts WHERE account_id = (sequence - 6)::text
         AND balance_minor = sequence AND parked_events = 0 AND gap_since IS NULL) AS right,
      (SELECT count(*)::integer FROM processed_events) AS entries,
      (SELECT count(*)::integer FROM parked_events) AS parked,
      (SELECT count(*)::integer FROM quarantined_records) AS quarantined,
      (SELECT balance_minor FROM accounts WHERE account_id = 'overdrawn' AND parked_events = 0) AS overdrawn`);
    expect(found).toEqual({
      right: ACCOUNTS,
      entries: 2 * ACCOUNTS + 2002,
      parked: 0,
      quarantined: 0,
      overdrawn: '-50',
    });
  } finally {
    await ledger.close();
  }
});

test('an event that an opening absorbed keeps its id, so an unnumbered copy is never added', async () => {
  const ledger = await TestLedger.create();
  try {
    const api = await ledger.start();
    const credit = { accountId: 'A', type: 'credit', amountMinor: 100, currency: 'BRL', eventId: 'x' };
    const send = async (event: object) =>
      (await api.post('/v1/events?waitMs=30000', event)).body.items[0].outcome;

    expect(await send({ ...credit, sequence: 5 })).toBe('parked');
    expect(await send({ ...credit, sequence: 10, type: 'open', amountMinor: 1000, eventId: null })).toBe(
      'posted',
    );
    expect(await send({ ...credit, sequence: 'none' })).toBe('duplicate');
    expect(await send({ ...credit, sequence: 5 })).toBe('duplicate');
    expect(await api.balance('A')).toMatchObject({ balanceMinor: '1000', gap: null });
    expect(await runCli(['verify'], ledger.variables)).toMatchObject({ code: 0 });
  } finally {
    await ledger.close();
  }
});
