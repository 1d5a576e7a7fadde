import { holdLock } from '../support/database-tools.js';
import { credit, range } from '../support/events.js';
import type { Instance } from '../support/instance.js';
import { TcpProxy } from '../support/tcp-proxy.js';
import { TestLedger } from '../support/test-ledger.js';
import { eventually } from '../support/wait.js';

const SESSION_TIMEOUT_MS = 6_000;

let ledger: TestLedger;
let proxy: TcpProxy;
let instance: Instance;

beforeAll(async () => {
  ledger = await TestLedger.create();
  const url = new URL(ledger.databaseUrl);
  proxy = await TcpProxy.start(url.host);
  url.host = proxy.address;
  instance = await ledger.start({
    DATABASE_URL: url.href,
    KAFKA_SESSION_TIMEOUT_MS: String(SESSION_TIMEOUT_MS),
  });
});
afterEach(async () => {
  proxy.restore();
  await instance.ready();
});
afterAll(() => Promise.all([ledger.close(), proxy.close()]));

const credits = (accountId: string, count: number) => range(1, count).map((n) => credit(accountId, n, 1));

async function expectAppliedOnce(accountId: string, count: number) {
  await ledger.caughtUp();
  await instance.ready();
  expect(await instance.balance(accountId)).toMatchObject({ balanceMinor: String(count), sequence: count });
  expect(await instance.entries(accountId)).toHaveLength(count);
}

const committedOffsets = async () =>
  (await ledger.admin.fetchOffsets({ groupId: ledger.groupId, topics: [ledger.topic] }))[0]!.partitions;

test('a stall longer than the session commits nothing and evicts nobody, and work resumes', async () => {
  const before = await committedOffsets();
  const lock = await holdLock(ledger, 'LOCK TABLE processed_events');
  await ledger.publish(credits('stalled', 10));
  const pid = await lock.waiter();
  await eventually(async () => {
    const age =
      'SELECT extract(epoch FROM now() - xact_start) * 1000 AS ms FROM pg_stat_activity WHERE pid = $1';
    return (await ledger.sql(age, [pid]))[0].ms > SESSION_TIMEOUT_MS + 1500;
  });

  const [group] = (await ledger.admin.describeGroups([ledger.groupId])).groups;
  expect(group).toMatchObject({ state: 'Stable', members: [{ clientId: 'convoy-ledger' }] });
  expect(await committedOffsets()).toEqual(before);

  await lock.release();
  await expectAppliedOnce('stalled', 10);
  expect(instance.stdout.match(/Joined the consumer group/g)).toHaveLength(1);
});

test.each(['accounts', 'processed_events'])(
  'a backend killed while it waits for %s is replaced',
  async (table) => {
    const lock = await holdLock(ledger, `LOCK TABLE ${table} IN EXCLUSIVE MODE`);
    await ledger.publish(credits(table, 10));

    await ledger.sql('SELECT pg_terminate_backend($1)', [await lock.waiter()]);
    await lock.release();

    await expectAppliedOnce(table, 10);
  },
);

test('a connection cut in the middle of COPY is replaced', async () => {
  let cuts = 0;
  proxy.onRequest = (chunk) => (chunk.includes('the middle') && cuts++ === 0 ? 'cut' : 'pass');

  await ledger.publish(
    credits('copied', 2000).map((event) => ({
      ...event,
      reference: event.sequence === 1000 ? 'the middle' : null,
    })),
  );

  await expectAppliedOnce('copied', 2000);
  expect(cuts).toBe(2);
});

test('when the reply to COMMIT is lost, the batch counts once', async () => {
  let lost = 0;
  let saving = false;
  proxy.onReply = (reply) => {
    saving ||= reply.includes('COPY 10\0');
    return saving && reply.includes('COMMIT\0') && lost++ === 0 ? 'cut' : 'pass';
  };

  await ledger.publish(range(1, 10).map((n) => credit('unanswered', `payment ${n}`, 1)));
  await eventually(() => lost > 0);
  await ledger.publish([credit('unanswered', 1, 100)]);

  await ledger.caughtUp();
  await instance.ready();
  expect(await instance.balance('unanswered')).toMatchObject({ balanceMinor: '110' });
});

test('a connection that never answers BEGIN is given up long before a transaction would be', async () => {
  proxy.onRequest = (chunk) => (chunk.includes('START TRANSACTION') ? 'stall' : 'pass');
  await ledger.publish(credits('unbegun', 5));
  await eventually(async () => (await instance.request('/health/ready')).status === 503, 30_000);

  proxy.restore();
  await expectAppliedOnce('unbegun', 5);
});

test.each(['down', 'stall'] as const)(
  'PostgreSQL %s: reads get 503, events are accepted, all recovers',
  async (fault) => {
    proxy[fault]();

    const reads = await Promise.all(
      range(1, 50).map(() => instance.request(`/v1/accounts/${fault}/balance`)),
    );
    const readiness = await instance.request('/health/ready');
    const posted = await instance.post('/v1/events', credits(fault, 5));

    expect(new Set(reads.map(({ status, body }) => `${status} ${body.code}`))).toEqual(
      new Set(['503 database_unavailable']),
    );
    expect([readiness.status, posted.status]).toEqual([503, 202]);
    expect((await instance.request('/health/live')).status).toBe(200);

    proxy.restore();
    await expectAppliedOnce(fault, 5);
  },
);

test('an instance whose handler keeps throwing is not ready, skips nothing, and recovers', async () => {
  await ledger.publish([credit('damaged', 1, 1)]);
  await ledger.caughtUp();
  await ledger.sql("UPDATE processed_events SET ordinal = 7 WHERE account_id = 'damaged'");

  await ledger.publish(credits('damaged', 3));
  await eventually(async () => (await instance.request('/health/ready')).text.includes('has no entry 1'));
  await ledger.sql("UPDATE processed_events SET ordinal = 0 WHERE account_id = 'damaged'");

  await expectAppliedOnce('damaged', 3);
});
