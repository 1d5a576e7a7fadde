import { once } from 'node:events';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { createServer, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { Cli, runCli } from '../support/cli.js';
import { credit, debit, hold, range } from '../support/events.js';
import { type Instance, SECRETS } from '../support/instance.js';
import { TestLedger } from '../support/test-ledger.js';

const ODD_ID = 'a/b?c #é%';
// A little more than a page of a list, and of repairs.
const LISTED_RECORDS = 1_010;
const REPAIRED_RECORDS = 110;
const REASON = ['--reason', 'ticket 7'];

let ledger: TestLedger;
let api: Instance;

const variables = () => ({ LEDGER_URL: api.url, LEDGER_API_KEY: SECRETS.admin });
const cli = (...args: string[]) => runCli(args, variables());

async function text(...args: string[]) {
  const { stdout, ...rest } = await cli(...args);
  expect(rest).toEqual({ code: 0, stderr: '' });
  return stdout;
}

const json = async (...args: string[]) => JSON.parse(await text(...args, '--json'));
const cells = (table: string) =>
  table
    .trimEnd()
    .split('\n')
    .map((line) => line.trim().split(/ {2,}/));

async function against(listener: RequestListener, ...args: string[]) {
  const server = createServer(listener).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const LEDGER_URL = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return runCli(args, { ...variables(), LEDGER_URL }).finally(() => server.close());
}

beforeAll(async () => {
  ledger = await TestLedger.create({ partitions: 1 });
  await ledger.publish([
    credit('A', 1, 1000, { occurredAt: '2026-02-01T00:00:00Z' }),
    debit('A', 2, 250, { occurredAt: '2026-03-04T12:30:00Z', reference: 'Café, \u001b[2J' }),
    hold('A', 3, 100, { holdId: 'h', occurredAt: '2026-03-05T00:00:00Z' }),
    credit(ODD_ID, 1, '9007199254740993', { currency: 'JPY' }),
    ...range(1, 3000).map((sequence) => credit('long', sequence, 1)),
    ...[credit('stuck', 1, 100), credit('stuck', 2, -1), credit('stuck', 3, 20), credit('stuck', 9, 5)],
    ...[credit('late', 2, 30), credit('twice', 1, 1), credit('twice', 1, 2)],
    ...range(1, LISTED_RECORDS).map((sequence) => credit('kept', sequence, 'many')),
    ...range(1, REPAIRED_RECORDS).map((sequence) => credit('bad', sequence, 'many')),
  ]);
  api = await ledger.start();
  await ledger.caughtUp();
});
afterAll(() => ledger.close());

test('balance shows exact amounts, now and in the past', async () => {
  expect(cells(await text('balance', 'A', ODD_ID, 'late'))).toEqual([
    ['account', 'currency', 'balance', 'available', 'sequence', 'attention'],
    ['A', 'BRL', '7.50', '6.50', '3', '-'],
    [ODD_ID, 'JPY', '9007199254740993', '9007199254740993', '1', '-'],
    ['late', '-', '0', '0', '0', 'waits for 1 with 1 parked'],
  ]);
  expect(await json('balance', 'A', '--min-sequence', '3')).toEqual(await api.balance('A'));
  expect(await json('balance', 'A', '--at-sequence', '1')).toMatchObject({ balance: '10.00' });
  expect(cells(await text('balance', 'A', '--at', '2026-03-04T13:00:00+01:00'))[1]).toEqual([
    'A',
    'BRL',
    '10.00',
  ]);
});

test('an unknown account fails the command, and the others are still shown', async () => {
  const { code, stdout, stderr } = await cli('balance', 'nobody', 'A', '--json');

  expect([code, JSON.parse(stdout).accountId]).toEqual([1, 'A']);
  expect(stderr).toMatch(/^nobody: .* 404 account_not_found/);
});

test("a statement is a table that cannot steer the terminal, or the API's CSV or JSON", async () => {
  const from = '2026-03-01T00:00:00Z';
  expect(cells(await text('statement', 'A', '--from', from)).slice(1)).toEqual([
    ['2026-03-01T00:00:00.000Z', 'opening_balance', 'BRL', '10.00'],
    ['2026-03-04T12:30:00.000Z', 'debit', '2', 'BRL', '-2.50', '7.50', 'Café, \\u001b[2J'],
    ['closing_balance', 'BRL', '7.50'],
  ]);
  expect(cells(await text('statement', 'long'))).toHaveLength(3003);
  expect(await text('statement', 'long', '--csv')).toBe(
    `\ufeff${await api.get('/v1/accounts/long/statement?format=csv')}`,
  );
  expect(await json('statement', 'A', '--to', from)).toEqual(
    await api.get(`/v1/accounts/A/statement?to=${from}`),
  );
});

test('status shows the lag and what needs attention', async () => {
  expect(await json('status')).toEqual(await api.get('/v1/status'));
  expect(await text('status')).toMatch(/^lag +0\nopen gaps +2, the oldest since \S+\nquarantined +1122$/m);
});

test('a gap is found with its cause, skipped, and its far event dismissed', async () => {
  expect(await text('gaps')).toMatch(/^stuck +2 +2 +\S+ +quarantined record \d+, invalid: .*amountMinor/m);

  const wrong = await cli('gaps', 'skip', 'stuck', '4', ...REASON);
  expect(wrong).toMatchObject({ code: 1, stderr: expect.stringContaining('not_the_missing_sequence') });
  expect(await text('gaps', 'skip', 'stuck', '2', ...REASON)).toMatch(
    /skip +stuck +2 .*admin-key +applied +ticket 7/,
  );
  expect(await json('gaps', 'dismiss', 'stuck', '9', ...REASON)).toMatchObject({ outcome: 'applied' });

  expect(await api.balance('stuck', 3)).toMatchObject({ balanceMinor: '120', gap: null });
  expect((await json('gaps')).items).toMatchObject([{ accountId: 'late' }]);
  expect((await json('repairs', '--account', 'stuck', '--newest')).items).toMatchObject([
    { action: 'dismiss_parked', sequence: 9, reason: 'ticket 7' },
    { action: 'skip', sequence: 2, by: 'admin-key' },
  ]);
});

test('a refused retry fails, and one record is dismissed by its id', async () => {
  const [{ id, accountId }] = (await json('quarantine', '--cause', 'conflict')).items;
  expect(accountId).toBe('twice');

  const retried = await cli('quarantine', 'retry', '--account', 'twice', '--json', ...REASON);
  expect([retried.code, JSON.parse(retried.stdout).items]).toMatchObject([1, [{ outcome: 'refused' }]]);
  expect(await json('quarantine', 'dismiss', id, ...REASON)).toMatchObject({ outcome: 'applied' });

  expect(await text('quarantine', '--resolved', '--account', 'twice')).toMatch(
    /twice .* dismissed +conflict/,
  );
  expect(await json('quarantine', '--account', 'twice')).toEqual({ items: [], next: null });
});

test('lists and repairs follow every page, and a repair ends though its reader has left', async () => {
  expect((await json('quarantine', '--account', 'kept')).items).toHaveLength(LISTED_RECORDS);

  for (const args of [
    ['statement', 'long'],
    ['quarantine'],
    ['quarantine', 'dismiss', '--account', 'bad', ...REASON],
  ]) {
    const unread = new Cli(args, variables());
    unread.child.stdout!.destroy();
    expect([await unread.exited, unread.stderr]).toEqual([0, '']);
  }

  expect(await api.list('/v1/quarantine?accountId=bad&status=resolved')).toHaveLength(REPAIRED_RECORDS);
  expect(await api.list('/v1/quarantine?accountId=kept')).toHaveLength(LISTED_RECORDS);
});

test.each([
  [['quarantine', 'dismiss', ...REASON], "either a record's id, or a filter"],
  [['quarantine', 'dismiss', '1', '--all', ...REASON], "either a record's id, or a filter"],
  [['quarantine', 'dismiss', '--account', '', ...REASON], 'must not be empty'],
  [['quarantine', 'dismiss', '--all', '--resolved', ...REASON], 'only open records'],
  [['quarantine', 'dismiss', '--account', 'A', '--account', 'kept', ...REASON], 'only once'],
  [['quarantine', '--cause', 'invalid', '--cause', 'conflict'], 'only once'],
  [['quarantine', '--stream', 'other'], 'Allowed choices'],
  [['gaps', 'skip', '-VIP', '1', ...REASON], "unknown option '-VIP'"],
  [['gaps', 'skip', 'late', '1'], '--reason'],
  [['gaps', 'skip', 'late', 'one', ...REASON], 'whole number'],
  [['balance', 'A', '--at', 'yesterday'], 'RFC 3339'],
  [['balance', 'A', '--min-sequence', '4', '--wait-ms', '0'], 'sequence_not_reached'],
  [['statement', 'nobody'], 'account_not_found'],
])('%j fails with a message and no stack trace', async (args, message) => {
  const result = await cli(...args);

  expect(result).toEqual({ code: 1, stdout: '', stderr: expect.stringContaining(message) });
  expect(result.stderr).not.toMatch(/^\s+at /m);
});

test.each([[['--csv']], [['--json']], [[]]])('a statement %j that is cut short fails', async (flags) => {
  const cut: RequestListener = (_, response) => response.write('a,b\r\n1,2\r\n', () => response.destroy());

  expect(await against(cut, 'statement', 'A', ...flags)).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/^The answer .* was cut short.*\n$/),
  });
});

test.each([[['status']], [['gaps']], [['balance', 'A']]])(
  '%j knows that another service is no ledger',
  async (args) => {
    expect(await against((_, response) => response.end('{}'), ...args)).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/^The answer .* Check LEDGER_URL\.\n$/),
    });
  },
);

test('migrate, verify and topics create report as JSON', async () => {
  const settings = {
    ...ledger.variables,
    WEBHOOK_DELIVERIES_TOPIC: `${ledger.name}.deliveries`,
    RISK_EVENTS_TOPIC: `${ledger.name}.risk`,
    RISK_DECISIONS_TOPIC: `${ledger.name}.decisions`,
  };
  const report = async (...args: string[]) =>
    JSON.parse((await runCli([...args, '--json'], settings)).stdout);
  await ledger.sql("UPDATE accounts SET balance_minor = 7 WHERE account_id = 'twice'");

  const [migrated, verified, created] = await Promise.all([
    report('migrate'),
    report('verify'),
    report('topics', 'create'),
  ]);

  expect(migrated).toEqual({ ran: [] });
  expect(verified).toMatchObject({ accounts: 6, differences: [{ accountId: 'twice' }] });
  expect(created.topics).toContainEqual({ topic: ledger.topic, outcome: 'exists', detail: null });
  expect(created.topics).toContainEqual(
    expect.objectContaining({ topic: settings.RISK_EVENTS_TOPIC, outcome: 'created' }),
  );
});

test('the backtest reads a file in the encoding that it is given', async () => {
  const folder = await mkdtemp(join(tmpdir(), 'clients-'));
  const file = join(folder, 'events.jsonl');
  await writeFile(file, '{"type":"payment","userId":"José","timestamp":1700000000}\n', 'latin1');
  const args = ['risk', 'backtest', '--rules', resolve('src/risk/shipped-rules.yaml'), '--file', file];

  const [plain, named] = await Promise.all([
    runCli(args),
    runCli([...args, '--encoding', 'windows-1252', '--json']),
  ]);
  await rm(folder, { recursive: true });

  expect(plain).toMatchObject({ code: 1, stderr: expect.stringContaining('--encoding') });
  expect(JSON.parse(named.stdout)).toMatchObject({ events: 1 });
});

test('a repair that no ledger takes up in time exits with 2', async () => {
  await api.stop();
  api = await ledger.start({ ROLES: 'api' });

  const { code, stdout } = await cli('gaps', 'skip', 'late', '1', '--wait-ms', '0', '--json', ...REASON);

  expect([code, JSON.parse(stdout).outcome]).toEqual([2, 'pending']);
});
