import { execFile } from 'node:child_process';
import { mkdtemp, readFile, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import kafkajs from 'kafkajs';
import { Cli, runCli, type Variables } from '../support/cli.js';
import { credit } from '../support/events.js';
import { SECRETS } from '../support/instance.js';
import { TestLedger } from '../support/test-ledger.js';
import { eventually, freePort } from '../support/wait.js';

let ledger: TestLedger;

beforeAll(async () => {
  ledger = await TestLedger.create();
});
afterAll(() => ledger.close());

/** What `serve` says as it gives up, which is never a stack trace. */
async function refusal(variables: Variables) {
  const instance = ledger.spawn(variables);
  expect(await instance.exited).toBe(1);
  expect(instance.stderr).not.toMatch(/^\s+at /m);
  return instance.stderr;
}

describe('settings', () => {
  test('every fault is listed at once, and no value is repeated', async () => {
    const faulty = {
      PORT: '70000',
      LOG_LEVEL: 'loud',
      ROLES: 'api,cook',
      API_KEYS: 'ci:write:hunter2',
      DATABASE_URL: 'mysql://ledger:hunter2@127.0.0.1/ledger',
      MIGRATE_ON_BOOT: 'perhaps',
      KAFKA_BROKERS: 'no-port',
      KAFKA_SASL_USERNAME: 'hunter2',
      ACCOUNT_EVENTS_TOPIC: 'two words',
      EXTRA_CURRENCIES: 'BRL:3',
    };

    const message = await refusal(faulty);

    const named = [...message.matchAll(/^ {2}- (\w+) /gm)].map(([, name]) => name);
    expect(named.sort()).toEqual(Object.keys(faulty).sort());
    expect(message).not.toContain('hunter2');
  });

  test.each(['DATABASE_URL', 'KAFKA_BROKERS'])('the other server without %s is refused', async (name) => {
    expect(await refusal({ [name]: undefined })).toContain(
      `${name} is required too; set both servers, or neither`,
    );
  });

  test('production never falls back on the local stack', async () => {
    const unset = { DATABASE_URL: undefined, KAFKA_BROKERS: undefined, API_KEYS: undefined };
    expect(await refusal({ ...unset, NODE_ENV: 'production' })).toMatch(
      /DATABASE_URL is required when.*KAFKA_BROKERS is required when.*API_KEYS is required/s,
    );
  });
});

describe('topics', () => {
  test('serve names a missing topic and the command, and creates nothing', async () => {
    const topic = `${ledger.name}.missing`;
    expect(await refusal({ ACCOUNT_EVENTS_TOPIC: topic })).toContain(
      `no topic ${topic}. Run "convoy-ledger topics create"`,
    );
    expect(await ledger.admin.listTopics()).not.toContain(topic);
  });

  test('topics create follows its flags, and leaves an existing topic alone', async () => {
    const topic = `${ledger.name}.created`;
    const others = 'webhook-deliveries: exists\nrisk_events: exists\nrisk_decisions: exists\n';
    const create = (flags: string) =>
      runCli(['topics', 'create', ...flags.split(' ')], { ...ledger.variables, ACCOUNT_EVENTS_TOPIC: topic });

    expect(
      await create('--partitions 5 --replication 1 --min-insync-replicas 1 --retention-ms 86400000'),
    ).toEqual({
      code: 0,
      stdout: `${topic}: created (5 partitions, replication 1, 1 in sync)\n${others}`,
      stderr: '',
    });
    expect(await create('--partitions 7')).toMatchObject({ code: 0, stdout: `${topic}: exists\n${others}` });

    expect(await ledger.admin.fetchTopicOffsets(topic)).toHaveLength(5);
    const { resources } = await ledger.admin.describeConfigs({
      includeSynonyms: false,
      resources: [{ type: kafkajs.ConfigResourceTypes.TOPIC, name: topic }],
    });
    const config = resources[0]!.configEntries.map(({ configName, configValue }) => [
      configName,
      configValue,
    ]);
    expect(Object.fromEntries(config)).toMatchObject({
      'retention.ms': '86400000',
      'min.insync.replicas': '1',
    });
  });

  test.each([
    ['--partitions 0', /whole number, 1 or more/],
    ['--min-insync-replicas 2', /must not exceed the replication, which is 1/],
    ['--replication 3', /Kafka refused to create .*replication.factor/i],
  ])('topics create %s is refused with a reason', async (flags, reason) => {
    const variables = { ...ledger.variables, ACCOUNT_EVENTS_TOPIC: `${ledger.name}.refused` };
    expect(await runCli(['topics', 'create', ...flags.split(' ')], variables)).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(reason),
    });
  });
});

test('with MIGRATE_ON_BOOT=false, serve runs only after migrate', async () => {
  const fresh = await TestLedger.create();
  try {
    const early = fresh.spawn({ MIGRATE_ON_BOOT: 'false' });
    expect(await early.exited).toBe(1);
    expect(early.stderr).toContain('Run "convoy-ledger migrate"');
    expect(await fresh.sql("SELECT FROM pg_tables WHERE schemaname = 'public'")).toEqual([]);

    const migrate = () => runCli(['migrate'], { DATABASE_URL: fresh.databaseUrl });
    expect(await migrate()).toMatchObject({ code: 0, stdout: expect.stringMatching(/^Ran /) });
    expect(await migrate()).toMatchObject({ code: 0, stdout: 'The tables are up to date.\n' });

    const instance = await fresh.start({ MIGRATE_ON_BOOT: 'false' });
    await fresh.publish([credit('migrated', 1, 5)]);
    expect(await instance.balance('migrated', 1)).toMatchObject({ balanceMinor: '5' });
  } finally {
    await fresh.close();
  }
});

describe('a start that cannot go on says why', () => {
  test('a busy PORT', async () => {
    const { port } = new URL(`tcp://${ledger.servers.kafkaBrokers}`);
    expect(await refusal({ PORT: port })).toContain(`PORT ${port}: the port is already in use`);
  });

  test('Kafka is unreachable', async () => {
    expect(await refusal({ KAFKA_BROKERS: `127.0.0.1:${await freePort()}` })).toMatch(
      /Kafka \(KAFKA_BROKERS\) cannot be used: .*ECONNREFUSED/,
    );
  });

  test('PostgreSQL is unreachable', async () => {
    const message = await refusal({
      DATABASE_URL: `postgres://ledger:hunter2@127.0.0.1:${await freePort()}/ledger`,
    });
    expect(message).toMatch(/PostgreSQL \(DATABASE_URL\) cannot be used: .*ECONNREFUSED/);
    expect(message).not.toContain('hunter2');
  });
});

test('the log is JSON lines with no secret, even at debug level and after a failed request', async () => {
  const instance = await ledger.start({ LOG_LEVEL: 'debug' });
  const mistyped = `${SECRETS.write}-mistyped`;
  await instance.request('/v1/accounts', { headers: { authorization: `Bearer ${mistyped}` } });
  await instance.post('/v1/events?waitMs=30000', credit('logged', 1, 5));
  await ledger.sql('ALTER TABLE accounts RENAME account_id TO renamed');
  const failed = await instance.request('/v1/accounts');
  await ledger.sql('ALTER TABLE accounts RENAME renamed TO account_id');

  expect(await instance.stop()).toBe(0);
  expect(failed.body).toMatchObject({ status: 500, code: 'internal_error' });
  expect(failed.text).not.toContain('account_id');
  const lines = instance.stdout.trim().split('\n');
  expect(lines.map((line) => JSON.parse(line))).toContainEqual(
    expect.objectContaining({ level: 'error', err: expect.stringContaining('account_id') }),
  );
  for (const secret of [...Object.values(SECRETS), new URL(ledger.databaseUrl).password]) {
    expect(instance.stdout + instance.stderr).not.toContain(secret);
  }
});

test('on the local stack, the printed curl pair gives 300.00, and again after a restart', async () => {
  // The space and the quote test the printed commands' quoting.
  const directory = await mkdtemp(join(tmpdir(), "convoy ledger's-"));
  const variables = {
    DATA_DIR: directory,
    PORT: '0',
    LOCAL_KAFKA_PORT: String(await freePort()),
    LOCAL_POSTGRES_PORT: String(await freePort()),
  };
  const paste = async (commands: string) =>
    (await promisify(execFile)('sh', ['-c', commands], { env: { PATH: process.env.PATH } })).stdout;
  const serving = async (work: (pair: string) => Promise<void>) => {
    const serve = new Cli(['serve'], variables);
    try {
      await serve.prints(/"Listening"/);
      await work(await eventually(() => /^curl .*minSequence=2'$/ms.exec(serve.stderr)?.[0]));
    } finally {
      await serve.stop('SIGINT');
    }
    expect(await serve.exited).toBe(0);
    expect(serve.stdout + serve.stderr).not.toContain(
      (await readFile(join(directory, 'api-key'), 'utf8')).trim(),
    );
  };

  try {
    await serving(async (pair) => {
      expect(await paste(pair)).toMatch(/^\{"accepted":2\}.*"balance":"300\.00"/s);
    });
    await serving(async (pair) => {
      expect(await paste(pair.slice(pair.lastIndexOf('\ncurl ')))).toContain('"balance":"300.00"');
      expect(await paste(pair)).toMatch(/^\{"accepted":2\}.*"balance":"300\.00"/s);
    });
  } finally {
    await rm(directory, { recursive: true, force: true });
  }
});
