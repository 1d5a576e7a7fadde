import { runCli } from '../support/cli.js';
import { capture, credit, debit, hold, limit, open, plain } from '../support/events.js';
import type { Instance } from '../support/instance.js';
import { TestLedger } from '../support/test-ledger.js';

let ledger: TestLedger;
let instance: Instance;

beforeAll(async () => {
  ledger = await TestLedger.create();
  instance = await ledger.start({ EXTRA_CURRENCIES: 'USDC:6' });
});
afterAll(() => ledger.close());

/** One transaction for each, so that every decision rests on what was stored. */
async function oneByOne(events: object[]) {
  const endings = [];
  for (const event of events) {
    const { body } = await instance.post('/v1/events?waitMs=30000', event);
    endings.push(body.items?.[0].reason ?? body.items?.[0].outcome ?? body);
  }
  return endings;
}

const day = (n: number) => `2026-03-0${n}T00:00:00.000Z`;
const MAX = String(2n ** 63n - 1n);

test('a hold is captured in parts, late and above its amount, and its id is never used again', async () => {
  const on = (holdId: string, more = {}) => ({ holdId, ...more });

  expect(
    await oneByOne([
      credit('card', 1, 1000),
      hold('card', 2, 2000, on('a')),
      capture('card', 3, 1, on('a')),
      hold('card', 4, 800, on('a', { occurredAt: day(2) })),
      hold('card', 5, 1, on('a')),
      capture('card', 6, 300, on('a', { final: false })),
      capture('card', 7, 501, on('a')),
      hold('card', 8, 100, on('b')),
      plain('card', 9, 'release', on('b')),
      plain('card', 10, 'release', on('b')),
      hold('card', 11, 1, on('b')),
      capture('card', 12, 100, on('b')),
      capture('card', 13, 110, on('b', { force: true })),
      capture('card', 6, 300, on('a')),
    ]),
  ).toEqual([
    ...['posted', 'insufficient_funds', 'unknown_hold', 'posted', 'hold_exists', 'posted', 'exceeds_hold'],
    ...['posted', 'posted', 'hold_closed', 'hold_exists', 'hold_closed', 'posted', 'conflict'],
  ]);
  expect(await instance.balance('card')).toMatchObject({
    balanceMinor: '590',
    heldMinor: '500',
    availableMinor: '90',
  });
  expect(await instance.list('/v1/accounts/card/holds')).toEqual([
    {
      accountId: 'card',
      holdId: 'a',
      currency: 'BRL',
      amountMinor: '800',
      remainingMinor: '500',
      occurredAt: day(2),
    },
  ]);
});

test('old holds of all accounts are paged oldest first', async () => {
  const forced = (holdId: string, occurredAt: string) => ({ holdId, occurredAt, force: true });
  await oneByOne([
    hold('z.1', 1, 5, forced('x.y', '1969-01-01T00:00:00Z')),
    hold('y', 1, 5, forced('2', day(1))),
    hold('y', 2, 5, forced('1', day(1))),
  ]);

  const ids = [];
  for (let after = ''; after !== '&after=null';) {
    const { items, next } = await instance.get(`/v1/holds?before=${day(2)}&limit=1${after}`);
    ids.push(items[0].holdId);
    after = `&after=${next}`;
  }

  expect(ids).toEqual(['x.y', '1', '2']);
  expect((await instance.request('/v1/accounts/nobody/holds')).status).toBe(404);
});

test('a reversal undoes a stored movement once, by number or by id', async () => {
  expect(
    await oneByOne([
      credit('undo', 'paid in', 100),
      debit('undo', 1, 70, { eventId: 'spent' }),
      debit('undo', 2, 70),
      plain('undo', 3, 'reversal', { reversesEventId: 'paid in' }),
      plain('undo', 4, 'reversal', { reversesEventId: 'paid in' }),
      plain('undo', 5, 'reversal', { reverses: 2 }),
      plain('undo', 6, 'reversal', { reverses: 3 }),
      plain('undo', 7, 'reversal', { reverses: 99 }),
      plain('undo', 8, 'reversal', { reverses: 2, reversesEventId: 'spent' }),
      plain('undo', 'back', 'reversal', { reverses: 1, reversesEventId: 'spent' }),
    ]),
  ).toEqual([
    ...['posted', 'posted', 'insufficient_funds', 'posted', 'already_reversed'],
    ...['not_reversible', 'not_reversible', 'not_reversible', 'not_reversible', 'posted'],
  ]);
  const moved = (await instance.entries('undo')).filter(({ changeMinor }) => changeMinor !== '0');
  expect(moved.map(({ changeMinor }) => changeMinor)).toEqual(['100', '-70', '-100', '70']);
});

test('an open answers for the events within it, and may be at 0 or negative', async () => {
  expect(
    await oneByOne([
      limit('moved', 'limit', 500),
      open('moved', 0, -200),
      open('moved', 0, -200),
      open('moved', 0, -201),
      debit('moved', 1, 300),
      open('moved', 1, -500),
      open('late', 10, 70),
      credit('late', 9, 5),
    ]),
  ).toEqual(['posted', 'posted', 'posted', 'already_open', 'posted', 'duplicate', 'posted', 'duplicate']);
  expect((await instance.entries('moved')).map(({ sequence }) => sequence)).toEqual([null, 0, 1]);
  expect(await instance.get('/v1/accounts/moved/balance?atSequence=0')).toMatchObject({ balance: '-2.00' });
  expect((await instance.request('/v1/accounts/late/balance?atSequence=9')).body.code).toBe('before_open');
  expect((await instance.request('/v1/accounts/late/balance?atSequence=11')).status).toBe(409);
});

test.each([
  ['JPY', '1234'],
  ['BRL', '12.34'],
  ['KWD', '1.234'],
  ['usdc', '0.001234'],
])('%s has its own decimals', async (currency, balance) => {
  await oneByOne([open(currency, 7, 1234, { currency })]);

  expect(await instance.balance(currency)).toMatchObject({ balance });
});

test('held, available and drift stay exact past 64 bits', async () => {
  await oneByOne([
    hold('huge', 1, MAX, { holdId: 'a', force: true }),
    hold('huge', 2, MAX, { holdId: 'b', force: true }),
    debit('huge', 3, MAX, { force: true, expectedBalanceMinor: MAX }),
    plain('huge', 4, 'skip', { expectedBalanceMinor: MAX }),
  ]);

  expect(await instance.balance('huge')).toMatchObject({ availableMinor: String(-3n * BigInt(MAX)) });
  expect(await instance.list('/v1/drift?accountId=huge')).toMatchObject([
    { sequence: 3, driftMinor: String(-2n * BigInt(MAX)) },
  ]);
});

test('drift is listed where it appears, changes or ends, and moves no money', async () => {
  const theirs = [100, 201, 301, null, 502, 600, 700];
  await oneByOne(
    theirs.map((expectedBalanceMinor, at) => credit('drift', at + 1, 100, { expectedBalanceMinor })),
  );

  const first = await instance.get('/v1/drift?limit=2');
  const rest = await instance.get(`/v1/drift?after=${first.next}`);

  expect([...first.items, ...rest.items].map((entry) => [entry.accountId, entry.sequence])).toEqual([
    ...[2, 5, 6].map((sequence) => ['drift', sequence]),
    ['huge', 3],
  ]);
  const drifts = (await instance.entries('drift')).map(({ driftMinor }) => driftMinor);
  expect(drifts).toEqual(['0', '-1', '-1', null, '-2', '0', '0']);
  expect(await instance.balance('drift')).toMatchObject({ balanceMinor: '700' });
});

test('verify passes all of that, and then sees what is tampered with', async () => {
  expect(await runCli(['verify'], ledger.variables)).toMatchObject({ code: 0 });

  await ledger.sql(`
    UPDATE open_holds SET remaining_minor = 499 WHERE account_id = 'card';
    DELETE FROM open_holds WHERE account_id = 'z.1';
    UPDATE processed_events SET reverses_event_id = 'spent' WHERE account_id = 'undo' AND sequence = 3;
    UPDATE accounts SET overdraft_minor = 1 WHERE account_id = 'moved';
    UPDATE accounts SET frozen = true WHERE account_id = 'late';
    UPDATE processed_events SET drift_changed = NULL WHERE account_id = 'drift'`);

  expect((await runCli(['verify'], ledger.variables)).stdout.split('\n').slice(0, -2)).toEqual([
    '"card": what remains of hold "a" is 499, and should be 500',
    '"drift": the mark of drift on entry 2 is false, and should be true',
    '"late": the freeze is true, and should be false',
    '"moved": the overdraft is 1, and should be 500',
    '"undo": the balance after entry 3 is -70, and should be 100',
    '"z.1": the count of open holds is 0, and should be 1',
  ]);
});
