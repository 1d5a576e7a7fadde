import { AclOperationTypes, AclPermissionTypes, AclResourceTypes, ResourcePatternTypes } from 'kafkajs';
import { runCli, type Variables } from '../support/cli.js';
import { credit, debit } from '../support/events.js';
import { SASL_PASSWORDS, type SecuredServers, startSecuredServers } from '../support/secured-servers.js';
import { TestLedger } from '../support/test-ledger.js';
import { eventually } from '../support/wait.js';

const DATABASE_PASSWORD = 'database-secret';
const { CREATE, DESCRIBE, DESCRIBE_CONFIGS, READ, WRITE } = AclOperationTypes;
const { GROUP, TOPIC } = AclResourceTypes;

let servers: SecuredServers;
let ledger: TestLedger;

// Rights are exactly those that docs/security.md lists.
beforeAll(async () => {
  servers = await startSecuredServers();
  ledger = await TestLedger.create({}, servers);
  await ledger.sql(`
    CREATE ROLE owner LOGIN PASSWORD '${DATABASE_PASSWORD}';
    CREATE ROLE service LOGIN PASSWORD '${DATABASE_PASSWORD}';
    CREATE ROLE certified LOGIN IN ROLE service;
    GRANT CREATE ON SCHEMA public TO owner`);
  const migration = await runCli(['migrate'], database({}, 'owner'));
  if (migration.code !== 0) throw new Error(migration.stderr);
  await ledger.sql(`
    GRANT SELECT ON ledger_migrations TO service;
    GRANT SELECT, INSERT ON processed_events, quarantined_records, repairs TO service;
    GRANT UPDATE (resolution) ON quarantined_records TO service;
    GRANT SELECT, INSERT, UPDATE ON accounts, partition_positions, lost_ranges, checkpoints, busy_accounts, webhook_deliveries, risk_decisions TO service;
    GRANT SELECT, INSERT, UPDATE, DELETE ON risk_users, risk_window_events TO service;
    GRANT SELECT, INSERT, DELETE ON parked_events, open_holds, outbox TO service;
    GRANT USAGE ON ALL SEQUENCES IN SCHEMA public TO service`);
}, 600_000);
afterAll(async () => {
  await ledger?.close();
  await servers?.stop();
});

async function allow(principal: string, resourceType: number, resourceName: string, operations: number[]) {
  const rule = {
    principal,
    resourceType,
    resourceName,
    host: '*',
    resourcePatternType: ResourcePatternTypes.LITERAL,
    permissionType: AclPermissionTypes.ALLOW,
  };
  await ledger.admin.createAcls({ acl: operations.map((operation) => ({ ...rule, operation })) });
  await eventually(async () => {
    const { resources } = await ledger.admin.describeAcls({ ...rule, operation: operations.at(-1)! });
    return resources.length > 0;
  });
}

const tls = (listener: 'TLS' | 'MUTUAL' | 'SASL' = 'TLS', host = 'localhost'): Variables => ({
  KAFKA_BROKERS: `${host}:${servers.ports[listener]}`,
  KAFKA_TLS: 'true',
  KAFKA_TLS_CA_FILE: servers.certificates.authority.cert,
});

const mutual = ({ cert, key } = servers.certificates.client): Variables => ({
  ...tls('MUTUAL'),
  KAFKA_TLS_CERT_FILE: cert,
  KAFKA_TLS_KEY_FILE: key,
});

const sasl = (mechanism: keyof typeof SASL_PASSWORDS, password = SASL_PASSWORDS[mechanism]): Variables => ({
  ...tls('SASL'),
  KAFKA_SASL_MECHANISM: mechanism,
  KAFKA_SASL_USERNAME: mechanism,
  KAFKA_SASL_PASSWORD: password,
});

/** Verified TLS, unless `parameters` change it. They may also override `host` and `password`. */
function database(parameters: Variables = {}, user = 'service'): Variables {
  const all = { sslmode: 'verify-full', sslrootcert: servers.certificates.authority.cert, ...parameters };
  const query = new URLSearchParams(Object.entries(all).filter(([, value]) => value) as string[][]);
  const server = `localhost:${servers.ports.POSTGRES}`;
  return { DATABASE_URL: `postgres://${user}:${DATABASE_PASSWORD}@${server}/${ledger.name}?${query}` };
}

function databaseByCertificate() {
  const { cert, key } = servers.certificates.client;
  return database({ sslcert: cert, sslkey: key }, 'certified');
}

// A boot tries both servers, so each way into Kafka is paired with one into PostgreSQL.
test.each<[string, string, string, () => Variables]>([
  ['TLS', 'sslmode=verify-full', 'ANONYMOUS', () => ({ ...tls(), ...database() })],
  ['a certificate', 'a certificate', 'CN=certified', () => ({ ...mutual(), ...databaseByCertificate() })],
  ...(
    [
      ['plain', 'require'],
      ['scram-sha-256', 'verify-ca'],
      ['scram-sha-512', 'prefer'],
    ] as const
  ).map(([mechanism, sslmode]): [string, string, string, () => Variables] => [
    `SASL ${mechanism}`,
    `sslmode=${sslmode}`,
    mechanism,
    () => ({ ...sasl(mechanism), ...database({ sslmode }) }),
  ]),
])('Kafka by %s and PostgreSQL by %s: create, post and consume', async (accountId, _, user, security) => {
  const topic = `${ledger.topic}.${user.replace('=', '')}`;
  const variables = { ...security(), ACCOUNT_EVENTS_TOPIC: topic, LEDGER_GROUP_ID: topic };
  await allow(`User:${user}`, TOPIC, topic, [CREATE, DESCRIBE]);
  expect(await runCli(['topics', 'create'], variables)).toMatchObject({
    code: 0,
    stdout: expect.stringContaining(`${topic}: created`),
  });

  await allow(`User:${user}`, TOPIC, topic, [READ, WRITE, DESCRIBE_CONFIGS]);
  await allow(`User:${user}`, GROUP, topic, [READ]);
  const instance = await ledger.start({ ...variables, MIGRATE_ON_BOOT: 'false', LOG_LEVEL: 'debug' });
  const outcomes = [];
  // Parking, draining and quarantining each need rights of their own.
  for (const event of [debit(accountId, 2, 30), credit(accountId, 1, 100), credit(accountId, 1, 999)])
    outcomes.push((await instance.post('/v1/events?waitMs=30000', event)).body.items?.[0].outcome);

  expect(outcomes).toEqual(['parked', 'posted', 'quarantined']);
  expect(await instance.balance(accountId)).toMatchObject({ balanceMinor: '70' });
  expect(await instance.get('/v1/status')).toMatchObject({ lag: '0' });
  expect(await instance.stop()).toBe(0);
  expect(instance.stdout).not.toMatch(/secret|permission denied|not authorized/i);
  expect(instance.stderr).toBe('');
});

const UNKNOWN_AUTHORITY = /unable to verify the first certificate|self-signed certificate/;
const WRONG_HOST = /does not match certificate's altnames/;

/** One line: no stack trace, no warning, and no attempt to go on. */
async function expectRefusal(variables: Variables, server: RegExp, reason: RegExp) {
  const instance = ledger.spawn({ ...variables, LOG_LEVEL: 'debug' });

  await eventually(() => !instance.running || instance.stdout.includes('Listening'));
  expect(await instance.stop()).toBe(1);
  expect(instance.stderr.trim().split('\n')).toEqual([expect.stringMatching(server)]);
  expect(instance.stderr).toMatch(reason);
  expect(instance.stdout + instance.stderr).not.toMatch(/secret|PRIVATE KEY/);
}

// These mostly wait for kafkajs to give up, so they wait together.
describe('Kafka stops the boot, with the reason and no secret', () => {
  test.concurrent.each<[string, () => Variables, RegExp]>([
    ['an unknown authority', () => ({ ...sasl('plain'), KAFKA_TLS_CA_FILE: '' }), UNKNOWN_AUTHORITY],
    ['a wrong host name', () => tls('TLS', '127.0.0.1'), WRONG_HOST],
    ['a wrong PLAIN password', () => sasl('plain', 'wrong-secret'), /Invalid username or password/],
    ['a wrong SCRAM password', () => sasl('scram-sha-512', 'wrong-secret'), /invalid credentials/],
    ['no password', () => tls('SASL'), /KAFKA_SASL_MECHANISM/],
    ['no client certificate', () => tls('MUTUAL'), /bad certificate|certificate required/],
    [
      "another's key",
      () => mutual({ ...servers.certificates.client, key: servers.certificates.stranger.key }),
      /key values mismatch/,
    ],
    ['no TLS', () => ({ KAFKA_BROKERS: tls().KAFKA_BROKERS }), /KAFKA_TLS/],
    ['TLS to a plain listener', () => ({ KAFKA_TLS: 'true' }), /TLS/],
  ])('%s', (_, variables, reason) => expectRefusal(variables(), /^Kafka .* cannot be used: /, reason));
});

describe('PostgreSQL stops the boot, with the reason and no secret', () => {
  test.concurrent.each<[string, Variables, RegExp]>([
    ['an unknown authority', { sslrootcert: '' }, UNKNOWN_AUTHORITY],
    ['an unknown authority under require', { sslmode: 'require', sslrootcert: '' }, UNKNOWN_AUTHORITY],
    ['a wrong host name under require', { sslmode: 'require', host: '127.0.0.1' }, WRONG_HOST],
    ['a wrong password', { password: 'wrong-secret' }, /password authentication failed/],
    ['no TLS', { sslmode: '', sslrootcert: '' }, /no encryption/],
  ])('%s', (_, parameters, reason) =>
    expectRefusal(database(parameters), /^PostgreSQL .* cannot be used: /, reason),
  );
});

test.each([
  { sslmode: 'no-verify', sslrootcert: '' },
  { sslmode: 'verify-ca', uselibpqcompat: 'true' },
])('PostgreSQL is checked less only on request: %j', async (parameters) => {
  const variables = database({ ...parameters, host: '127.0.0.1' }, 'owner');

  expect(await runCli(['migrate'], variables)).toMatchObject({ code: 0, stderr: '' });
});
