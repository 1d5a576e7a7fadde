import { parse } from 'csv-parse/sync';
import fc from 'fast-check';
import { runCli } from '../support/cli.js';
import { holdLock } from '../support/database-tools.js';
import { credit, debit, hold } from '../support/events.js';
import { type Instance, SECRETS } from '../support/instance.js';
import { TestLedger } from '../support/test-ledger.js';
import { eventually } from '../support/wait.js';

let ledger: TestLedger;
let instance: Instance;

beforeAll(async () => {
  ledger = await TestLedger.create();
  instance = await ledger.start();
});
afterAll(() => ledger.close());

const iso = (ms: number) => new Date(ms).toISOString();
const day = (n: number) => iso(Date.UTC(2026, 2, n));
const now = async () => (await ledger.sql("SELECT now() + interval '1 ms' AS now"))[0].now.toISOString();
const apply = (events: object[]) => ledger.publish(events).then(() => ledger.caughtUp());

describe('a long history with backdated entries', () => {
  const minutes = (n: number) => Date.UTC(2026, 0, 1, 0, n);
  const draws = fc.sample(fc.tuple(fc.nat(9), fc.nat(9000), fc.nat(500)), { seed: 5, numRuns: 9000 });
  let sequence = 0;
  const events = draws.map(([kind, earlier, amount], index) =>
    (kind < 5 ? credit : debit)('long', kind % 3 ? ++sequence : `id ${index}`, amount, {
      occurredAt: iso(minutes(index > 4500 && kind === 1 ? earlier : index)),
    }),
  );
  let entries: any[];
  let pin: string;

  beforeAll(async () => {
    await apply(events.slice(0, 5000));
    pin = await now();
    await apply(events.slice(5000));
    entries = (await instance.entries('long')).filter(({ outcome }) => outcome === 'posted');
    await eventually(
      async () => (await ledger.sql('SELECT FROM checkpoints WHERE times IS NOT NULL')).length === 4,
    );
  });

  const sum = (some: any[]) =>
    String(
      some.reduce((total, { type, amountMinor }) => total + (type === 'credit' ? 1 : -1) * amountMinor, 0),
    );

  async function expectEveryAnswer() {
    for (const recordedBefore of [null, pin]) {
      const known = entries.filter(({ recordedAt }) => !recordedBefore || recordedAt < recordedBefore);
      const pinned = recordedBefore ? `&recordedBefore=${recordedBefore}` : '';
      const times = [-1, 0, 1000, 2047, 2048, 4097, 5500, 8191, 8192, 8999].map((n) => iso(minutes(n)));
      for (const at of times) {
        const { balanceMinor } = await instance.get(`/v1/accounts/long/balance?at=${at}${pinned}`);
        expect([at, balanceMinor]).toEqual([at, sum(known.filter(({ occurredAt }) => occurredAt <= at))]);
      }
      const [from, to] = [times[2]!, times[6]!];
      const statement = await instance.get(`/v1/accounts/long/statement?from=${from}&to=${to}${pinned}`);
      const lines = known
        .filter(({ occurredAt }) => occurredAt >= from && occurredAt < to)
        .sort((a, b) => Date.parse(a.occurredAt) - Date.parse(b.occurredAt));
      expect(statement.openingBalanceMinor).toBe(sum(known.filter(({ occurredAt }) => occurredAt < from)));
      expect(statement.closingBalanceMinor).toBe(sum(known.filter(({ occurredAt }) => occurredAt < to)));
      expect(statement.items.map(({ source }: any) => source.offset)).toEqual(
        lines.map(({ source }) => source.offset),
      );
    }
  }

  test('is summed exactly from its checkpoints', expectEveryAnswer);

  test('and verify notices a wrong one', async () => {
    expect((await runCli(['verify'], ledger.variables)).code).toBe(0);
    await ledger.sql('UPDATE checkpoints SET sums[7] = sums[7] + 1');

    expect((await runCli(['verify'], ledger.variables)).stdout).toContain(
      'wrong or missing checkpoints is 4',
    );
  });

  test('and the same while they are not filled', async () => {
    await instance.stop();
    await ledger.sql(`UPDATE checkpoints SET (first_occurred_at, last_occurred_at, first_recorded_at,
      last_recorded_at, total_minor, times, sums) = (NULL, NULL, NULL, NULL, NULL, NULL, NULL)`);
    instance = await ledger.start({ ROLES: 'api' });

    await expectEveryAnswer();

    await ledger.start();
  });

  test('downloads that their readers drop give their connections back', async () => {
    for (let count = 0; count < 12; count++) {
      const leaving = new AbortController();
      const headers = { authorization: `Bearer ${SECRETS.read}` };
      const { status } = await fetch(`${instance.url}/v1/accounts/long/statement`, {
        headers,
        signal: leaving.signal,
      });
      leaving.abort();
      expect(status).toBe(200);
    }
  });
});

test('a statement has the movements of its period, as JSON and as CSV', async () => {
  await apply([
    credit('a', 1, 1000, { occurredAt: day(1) }),
    debit('a', 2, 250, { occurredAt: day(4), reference: 'Pão, "fresco"\nhoje' }),
    debit('a', 3, 9999, { occurredAt: day(4) }),
    hold('a', 4, 1, { occurredAt: day(4), holdId: 'h' }),
    credit('a', 5, 7, { occurredAt: day(9) }),
    credit('a', 'backdated', 5, { occurredAt: day(2) }),
  ]);
  const path = '/v1/accounts/a/statement?from=2026-03-02T03:00:00+03:00&to=' + day(9);

  expect(await instance.get(path)).toMatchObject({
    currency: 'BRL',
    from: day(2),
    openingBalanceMinor: '1000',
    items: [
      { eventId: 'backdated', changeMinor: '5', runningBalanceMinor: '1005' },
      { sequence: 2, changeMinor: '-250', runningBalanceMinor: '755' },
    ],
    closingBalanceMinor: '755',
  });
  const headers = { authorization: `Bearer ${SECRETS.read}`, accept: 'text/csv' };
  expect((await instance.request(path, { headers })).text.split('\r\n')).toEqual([
    'occurredAt,type,sequence,eventId,reference,currency,change,balance,changeMinor,balanceMinor',
    `${day(2)},opening_balance,,,,BRL,,10.00,,1000`,
    `${day(2)},credit,,backdated,,BRL,0.05,10.05,5,1005`,
    `${day(4)},debit,2,,"Pão, ""fresco""\nhoje",BRL,-2.50,7.55,-250,755`,
    `${day(9)},closing_balance,,,,BRL,,7.55,,755`,
    '',
  ]);
  const { items } = await instance.get(`/v1/accounts?at=${day(3)}&limit=1`);
  expect(items).toMatchObject([{ accountId: 'a', balance: '10.05', availableMinor: null }]);
});

test("no sender's text starts a formula, whichever separator the spreadsheet expects", async () => {
  const texts = [
    '=1+1',
    '+1',
    '-1',
    '@SUM(A1)',
    '\t=1',
    '\r=1',
    '  =1',
    'a;=1',
    'a\t=1',
    'a\n=1',
    'a;"=1',
    '＝1',
  ];
  await apply(texts.map((reference, index) => credit('f', `=id${index}`, 1, { reference })));

  const csv = await instance.get('/v1/accounts/f/statement?format=csv');

  expect(
    parse(csv)
      .slice(2, -1)
      .map((row) => row[4]!.replaceAll("'", '')),
  ).toEqual(texts);
  expect(csv.split(/[,;\t\r\n]/).filter((cell: string) => /^[\s"]*[=+\-@＝]/.test(cell))).toEqual([]);
});

test('a pinned read waits for a write that began before its pin', async () => {
  await apply([credit('pinned', 1, 1, { occurredAt: day(1) })]);
  const lock = await holdLock(ledger, "SELECT FROM accounts WHERE account_id = 'pinned' FOR UPDATE");
  await ledger.publish([credit('pinned', 2, 10, { occurredAt: day(1) })]);
  await lock.waiter();

  const answer = instance.get(`/v1/accounts/pinned/balance?at=${day(2)}&recordedBefore=${await now()}`);
  await eventually(
    async () =>
      (
        await ledger.sql(
          "SELECT FROM pg_stat_activity WHERE query ~ 'xact_start < .2 AND' AND pid <> pg_backend_pid()",
        )
      ).length,
  );
  await lock.release();

  expect(await answer).toMatchObject({ balanceMinor: '11' });
});

test.each([
  ['a/balance?at=2026-03-01', 400, 'at must be an RFC 3339 time'],
  ['a/balance?at=1&atSequence=1', 400, 'at cannot go with atSequence'],
  ['a/balance?recordedBefore=1', 400, 'recordedBefore needs at'],
  ['a/statement?from=2&to=1', 400, 'to must not be before from'],
  ['nobody/statement', 404, 'No valid event'],
])('%s is refused with its reason', async (path, status, detail) => {
  const { body } = await instance.request(`/v1/accounts/${path}`);

  expect(body).toMatchObject({ status, detail: expect.stringContaining(detail) });
});
