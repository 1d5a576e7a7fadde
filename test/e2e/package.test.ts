import { execFile } from 'node:child_process';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { Partitioners } from 'kafkajs';
import { credit } from '../support/events.js';
import { TestLedger } from '../support/test-ledger.js';

const INSTALL_TIMEOUT_MS = 600_000;
const PUBLISH = `
  import { createProducer } from 'convoy-ledger/producer';
  const producer = createProducer({ brokers: [process.argv[1]], topic: process.argv[2] });
  await producer.publish({ accountId: 'A', sequence: 1, type: 'credit', amountMinor: 5n, currency: 'BRL' });
  await producer.close();`;

const run = promisify(execFile);
let cwd: string;
let ledger: TestLedger;

beforeAll(async () => {
  cwd = await mkdtemp(join(tmpdir(), 'convoy-ledger-package-'));
  ledger = await TestLedger.create({ partitions: 1 });
  const { stdout } = await run('npm', ['pack', '--ignore-scripts', '--silent', '--pack-destination', cwd]);
  await writeFile(join(cwd, 'package.json'), '{}');
  const flags = ['--ignore-scripts', '--prefer-offline', '--no-audit', '--no-fund'];
  await run('npm', ['install', ...flags, `./${stdout.trim()}`], { cwd });
}, INSTALL_TIMEOUT_MS);
afterAll(() => Promise.all([ledger.close(), rm(cwd, { recursive: true })]));

test('installed with no install script, the producer works and overlapping aborts post nothing', async () => {
  const producers = ['first', 'second'].map((id) =>
    ledger.kafka.producer({
      transactionalId: ledger.name + id,
      createPartitioner: Partitioners.DefaultPartitioner,
    }),
  );
  const transactions = [];
  for (const [index, producer] of producers.entries()) {
    await producer.connect();
    const transaction = await producer.transaction();
    const value = JSON.stringify(credit('A', `aborted ${index}`, 100));
    await transaction.send({ topic: ledger.topic, messages: [{ value }] });
    transactions.unshift(transaction);
  }
  for (const transaction of transactions) await transaction.abort();
  await Promise.all(producers.map((producer) => producer.disconnect()));
  await run(
    process.execPath,
    ['--input-type=module', '-e', PUBLISH, ledger.servers.kafkaBrokers, ledger.topic],
    { cwd },
  );

  const instance = await ledger.start({}, { main: join(cwd, 'node_modules/.bin/convoy-ledger') });

  expect(await instance.balance('A', 1)).toMatchObject({ balanceMinor: '5' });
});
