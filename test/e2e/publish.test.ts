import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { text } from 'node:stream/consumers';
import { runCli, type Variables } from '../support/cli.js';
import { type Instance, SECRETS } from '../support/instance.js';
import { TcpProxy } from '../support/tcp-proxy.js';
import { TestLedger } from '../support/test-ledger.js';
import { eventually } from '../support/wait.js';

const EXTRA_CURRENCIES = 'USDC:6';
const directory = mkdtempSync(join(tmpdir(), 'convoy-ledger-test-'));
let ledger: TestLedger;
let instance: Instance;
let client: Variables;
let files = 0;

beforeAll(async () => {
  ledger = await TestLedger.create();
  instance = await ledger.start({ EXTRA_CURRENCIES });
  client = { LEDGER_URL: instance.url, LEDGER_API_KEY: SECRETS.write };
});
afterAll(async () => {
  await ledger.close();
  rmSync(directory, { recursive: true });
});

function publish(content: string | Buffer, flags: string[] = [], variables = client) {
  const file = join(directory, `events-${++files}`);
  writeFileSync(file, content);
  return runCli(['publish', file, ...flags], variables);
}

function publishFromPipe(content: string, flags: string[], variables: Variables) {
  const child = spawn(process.execPath, [resolve('dist/main.js'), 'publish', '-', ...flags], {
    cwd: directory,
    env: variables,
  });
  child.stdin.end(content);
  return { child, stdout: text(child.stdout), closed: once(child, 'close') };
}

test('a bank export posts once, however it was saved and whatever it overlaps', async () => {
  const flags = [
    ...['--column', 'occurredAt=Data', '--column', 'reference=Histórico', '--column', 'amount=Valor'],
    ...['--set', 'accountId=export', '--set', 'currency=BRL', '--timezone', 'America/Sao_Paulo'],
  ];
  const rows = '01/04/2026;Salário;1.000\r\n15/04/2026;Café – 1€;-3,50\r\n15/04/2026;Café – 1€;-3,50\r\n';
  const april = `Extrato\r\n\r\nData;Histórico;Valor\r\n${rows}`;
  const windows1252 = Buffer.from(april.replaceAll('–', '\x96').replaceAll('€', '\x80'), 'latin1');

  expect(await publish(april, [...flags, '--wait'])).toEqual({
    code: 0,
    stderr: '',
    stdout: expect.stringContaining(
      'Published 3 events.\n  1 credit: 1000.00 BRL\n  2 debits: 7.00 BRL\nOutcomes: 3 posted.\n',
    ),
  });
  const others = [Buffer.from(`\ufeff${april}`, 'utf16le'), `\ufeff${april}16/04/2026;Pão;-1,00\r\n`];
  expect(await publish(windows1252, [...flags, '--encoding', 'windows-1252'])).toMatchObject({ code: 0 });
  for (const content of others) expect(await publish(content, flags)).toMatchObject({ code: 0 });

  await ledger.caughtUp();
  expect(await instance.entries('export')).toMatchObject([
    { reference: 'Salário', occurredAt: '2026-04-01T03:00:00.000Z', balanceAfterMinor: '100000' },
    { reference: 'Café – 1€', balanceAfterMinor: '99650' },
    { reference: 'Café – 1€', balanceAfterMinor: '99300' },
    { reference: 'Pão', balanceAfterMinor: '99200' },
  ]);
});

test('a file with a bad row publishes nothing, and names the line', async () => {
  const rows = Array.from({ length: 2500 }, (_, index) => `bad,${index + 1},credit,1,BRL\n`).join('');
  const csv = `accountId,sequence,type,amount,currency\n${rows}`;
  expect(await publish(`${csv}bad,2501,credit,\u009b2J,BRL\n`)).toEqual({
    code: 1,
    stdout: '',
    stderr: 'Nothing was published: the file has 1 fault.\n  line 2502: amount "\\u009b2J" is not a number\n',
  });
  expect(await publish(Buffer.from(`${csv}\xe9`, 'latin1'))).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/^Line 2502 is not UTF-8 text.*--encoding/),
  });
  await ledger.caughtUp();
  expect(await instance.request('/v1/accounts/bad/balance')).toMatchObject({ status: 404 });
});

test('a dry run needs no server, and prints what would be sent', async () => {
  const event =
    '{"accountId":"dry","sequence":1,"type":"credit","amountMinor":9007199254740993,"currency":"USDC"}';
  expect(await publish(`[\n${event}\n]`, ['--print'], { EXTRA_CURRENCIES })).toEqual({
    code: 0,
    stdout: `${event}\n`,
    stderr: 'Checked 1 event, and published nothing.\n  1 credit: 9007199254.740993 USDC\n',
  });
});

test('a contradiction within a file is quarantined, and counted by --wait', async () => {
  const claim = (amountMinor: number) =>
    JSON.stringify({ accountId: 'claims', sequence: 1, type: 'credit', amountMinor, currency: 'JPY' });
  const { stdout } = await publish(`${claim(1)}\n${claim(2)}\n`, ['--wait', '--json']);
  expect(JSON.parse(stdout)).toMatchObject({
    published: 2,
    outcomes: { posted: 1, 'quarantined:conflict': 1 },
  });
});

test('an import that is killed half way leaves no file, and the next run completes it in order', async () => {
  // Each debit needs the credit just before it, and the rows repeat.
  const pair = 'piped,1700000000,5,JPY\npiped,1700000000,-5,JPY\n';
  const csv = `accountId,occurredAt,amount,currency\n${pair.repeat(2000)}`;
  const TMPDIR = join(directory, 'scratch');
  mkdirSync(TMPDIR);
  const proxy = await TcpProxy.start(new URL(instance.url).host);
  try {
    proxy.onReply = () => 'stall';
    const first = publishFromPipe(csv, [], { ...client, TMPDIR, LEDGER_URL: `http://${proxy.address}` });
    await eventually(async () => (await instance.entries('piped')).length === 1000);
    first.child.kill('SIGKILL');
    await first.closed;
  } finally {
    await proxy.close();
  }
  expect(readdirSync(TMPDIR)).toEqual([]);

  const second = publishFromPipe(csv, ['--json'], { ...client, TMPDIR });
  expect(JSON.parse(await second.stdout)).toMatchObject({ events: 4000, published: 4000, error: null });
  await ledger.caughtUp();
  const balances = (await instance.entries('piped')).map(({ balanceAfterMinor }) => balanceAfterMinor);
  expect(balances.join('')).toBe('50'.repeat(2000));
});
