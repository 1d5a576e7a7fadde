import { execFile } from 'node:child_process';
import { mkdtemp, readdir, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { Partitioners } from 'kafkajs';
import { createTopics, LOCAL_TOPIC_SHAPE } from '../../src/platform/kafka/topics.js';
import { credit } from '../support/events.js';
import { type Instance, SECRETS } from '../support/instance.js';
import { TestLedger } from '../support/test-ledger.js';

const INSTALL_TIMEOUT_MS = 600_000;
const PUBLISH = `
  import { createProducer } from 'convoy-ledger/producer';
  const producer = createProducer({ brokers: [process.argv[1]], topic: process.argv[2] });
  await producer.publish({ accountId: 'A', sequence: 1, type: 'credit', amountMinor: 5n, currency: 'BRL' });
  await producer.close();`;
const TYPED = `
  import { createProducer, type LedgerEvent } from 'convoy-ledger/producer';
  const event: LedgerEvent = { accountId: 'A', sequence: 1, type: 'credit', amountMinor: 5n, currency: 'BRL' };
  const producer = createProducer({ brokers: ['kafka:9092'] });
  await producer.publish(event);
  // @ts-expect-error: there is no such type of event
  await producer.publish({ ...event, type: 'gift' });`;

const run = promisify(execFile);
let cwd: string;
let ledger: TestLedger;
let instance: Instance;

beforeAll(async () => {
  cwd = await mkdtemp(join(tmpdir(), 'convoy-ledger-package-'));
  ledger = await TestLedger.create({ partitions: 1 });
  await run('npm', ['pack', '--ignore-scripts', '--silent', '--pack-destination', cwd]);
  const [tarball] = await readdir(cwd);
  await writeFile(join(cwd, 'package.json'), '{}');
  const flags = ['--ignore-scripts', '--prefer-offline', '--no-audit', '--no-fund'];
  await run('npm', ['install', ...flags, `./${tarball}`], { cwd });

  const topics = {
    RISK_EVENTS_TOPIC: `${ledger.name}.risk`,
    RISK_DECISIONS_TOPIC: `${ledger.name}.decisions`,
  };
  await createTopics(ledger.admin, Object.values(topics), LOCAL_TOPIC_SHAPE);
  instance = await ledger.start(
    { ...topics, ROLES: 'api,ledger,risk', RISK_GROUP_ID: `${ledger.name}.risk`, RISK_GRACE_MS: '0' },
    { main: join(cwd, 'node_modules/.bin/convoy-ledger') },
  );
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

  expect(await instance.balance('A', 1)).toMatchObject({ balanceMinor: '5' });
});

test('the executable runs by its own name, as a client of the installed service', async () => {
  await ledger.publish([credit('B', 1, 1234)]);
  const env = { PATH: process.env.PATH, LEDGER_URL: instance.url, LEDGER_API_KEY: SECRETS.read };
  const args = ['balance', 'B', '--min-sequence', '1', '--wait-ms', '20000'];

  const { stdout } = await run(join(cwd, 'node_modules/.bin/convoy-ledger'), args, { cwd, env });

  expect(stdout).toMatch(/^B +BRL +12\.34 /m);
});

test('the shipped risk rules decide', async () => {
  await instance.post('/v1/risk/events?waitMs=20000', {
    type: 'payment',
    userId: 'U',
    timestamp: 1_700_000_000,
  });

  expect(await instance.list('/v1/risk/users/U/decisions')).toMatchObject([
    { decision: 'block', rules: [{ id: 'no-login' }] },
  ]);
});

test('the producer has types', async () => {
  await writeFile(join(cwd, 'typed.mts'), TYPED);
  const nodeTypes = ['--typeRoots', resolve('node_modules/@types'), '--types', 'node'];
  const flags = [
    '--noEmit',
    '--strict',
    '--module',
    'nodenext',
    '--target',
    'es2022',
    '--skipDefaultLibCheck',
  ];

  const checked = run(resolve('node_modules/.bin/tsc'), [...flags, ...nodeTypes, 'typed.mts'], { cwd });

  expect(await checked.catch((failure) => failure)).toEqual({ stdout: '', stderr: '' });
});

test('the examples and the schemas are shipped', async () => {
  const shipped = await readdir(join(cwd, 'node_modules/convoy-ledger'), { recursive: true });

  expect(shipped).toEqual(expect.arrayContaining(['examples/webhooks/stripe.yaml', 'schemas/asyncapi.yaml']));
});

test('the console is served at /, with every file that its page names', async () => {
  const page: string = await instance.get('/');
  const files = [...page.matchAll(/(?:src|href)="([^"]+)"/g)].map(([, file]) => file);

  expect(files).toContain('main.js');
  for (const file of files) expect(await instance.request(`/${file}`)).toMatchObject({ status: 200 });
});
