import pg from 'pg';
import { runCli } from '../support/cli.js';
import { holdLock } from '../support/database-tools.js';
import { credit, range } from '../support/events.js';
import { TestLedger } from '../support/test-ledger.js';
import { eventually } from '../support/wait.js';

const QUICK_TAKEOVER = { KAFKA_SESSION_TIMEOUT_MS: '6000' };

let ledger: TestLedger;

beforeEach(async () => {
  ledger = await TestLedger.create();
});
afterEach(() => ledger.close());

const totals = async () =>
  (await ledger.sql('SELECT count(*)::int AS accounts, sum(balance_minor)::int AS minor FROM accounts'))[0];

const members = async () => {
  const [group] = (await ledger.admin.describeGroups([ledger.groupId])).groups;
  return group!.state === 'Stable' || group!.state === 'Empty' ? group!.members.length : undefined;
};

test('of instances that boot together on an empty database, one migrates', async () => {
  const gate = await holdLock(ledger, "SELECT pg_advisory_xact_lock(hashtext('convoy-ledger migrations'))");
  const instances = [ledger.spawn(), ledger.spawn()];
  await eventually(async () => {
    const waiting =
      "SELECT FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'advisory'";
    return (await ledger.sql(waiting)).length === 2;
  });

  await gate.release();
  await Promise.all(instances.map((instance) => instance.ready()));

  expect(instances.filter(({ stdout }) => stdout.includes('Ran a migration'))).toHaveLength(1);
});

test('large batches that touch the same accounts in opposite orders neither deadlock nor lose a row', async () => {
  const ids = range(1, 25_000).map((n) => `account ${n}`);
  for (const round of [1, 2]) {
    await ledger.publish(
      ids.map((id) => credit(id, `forward ${round}`, 1)),
      { partition: 0 },
    );
    await ledger.publish(
      ids.toReversed().map((id) => credit(id, `backward ${round}`, 1)),
      { partition: 1 },
    );
  }

  const instance = await ledger.start();
  await ledger.caughtUp();
  await instance.stop();

  expect(await totals()).toEqual({ accounts: 25_000, minor: 100_000 });
  expect(
    await ledger.sql('SELECT deadlocks FROM pg_stat_database WHERE datname = current_database()'),
  ).toEqual([{ deadlocks: '0' }]);
  expect(instance.stdout).not.toContain('"level":"error"');
});

test('SIGTERM finishes the batch under way, commits its offset, leaves the group and exits 0', async () => {
  const instance = await ledger.start();
  const lock = await holdLock(ledger, 'LOCK TABLE processed_events IN EXCLUSIVE MODE');
  await ledger.publish(
    range(1, 100).map((n) => credit('A', n, 1)),
    { partition: 0 },
  );
  await lock.waiter();

  const exited = instance.stop();
  await instance.prints(/Stopping/);
  await lock.release();

  expect(await exited).toBe(0);
  expect(await totals()).toEqual({ accounts: 1, minor: 100 });
  const [offsets] = await ledger.admin.fetchOffsets({ groupId: ledger.groupId, topics: [ledger.topic] });
  expect(offsets!.partitions).toContainEqual(expect.objectContaining({ partition: 0, offset: '100' }));
  expect(await members()).toBe(0);
});

test('an instance frozen in mid-COPY loses its locks to another, and does no harm when it wakes', async () => {
  const frozen = await ledger.start(QUICK_TAKEOVER);
  const lock = await holdLock(ledger, 'LOCK TABLE processed_events IN EXCLUSIVE MODE');
  await ledger.publish(range(1, 100).map((n) => credit('A', `payment ${n}`, 1)));
  await lock.waiter();
  frozen.child.kill('SIGSTOP');
  await lock.release();

  const other = await ledger.start(QUICK_TAKEOVER);
  await ledger.caughtUp();
  expect(other.stdout).toContain('Ended the transaction of a frozen instance');

  frozen.child.kill('SIGCONT');
  await eventually(async () => (await members()) === 2);
  await ledger.publish([credit('A', 1, 1)]);
  await ledger.caughtUp();
  expect(await totals()).toEqual({ accounts: 1, minor: 101 });
});

test('a transaction that is slow but moving is waited for, however old', async () => {
  const instance = await ledger.start();
  await ledger.publish([credit('A', 1, 1)]);
  await ledger.caughtUp();
  const slow = new pg.Client({
    connectionString: ledger.databaseUrl,
    application_name: 'convoy-ledger writer',
  });
  await slow.on('error', () => undefined).connect();
  try {
    await slow.query('BEGIN; SELECT FROM accounts FOR UPDATE');
    await ledger.publish([credit('A', 2, 1)]);
    const isOld = "SELECT clock_timestamp() > now() + interval '14 seconds' AS old";
    await eventually(async () => (await slow.query(isOld)).rows[0].old, 30_000);
    await slow.query('COMMIT');
  } finally {
    await slow.end();
  }
  expect(await instance.balance('A', 2)).toMatchObject({ balanceMinor: '2' });
});

test('an instance whose first join fails is not ready, and joins when it can', async () => {
  // Kafka admits nobody to a group whose members use an assignment protocol that the newcomer lacks.
  const { PartitionAssigners } = await import('kafkajs');
  const stranger = ledger.kafka.consumer({
    groupId: ledger.groupId,
    maxWaitTimeInMs: 50,
    partitionAssigners: [(context) => ({ ...PartitionAssigners.roundRobin(context), name: 'another' })],
  });
  await stranger.subscribe({ topics: [ledger.topic] });
  await stranger.run({ autoCommit: false, eachBatch: async () => undefined });

  const instance = await ledger.spawn().listening();
  await instance.prints(/The consumer failed, and will rejoin/);
  expect((await instance.request('/health/ready')).status).toBe(503);

  await stranger.disconnect();
  await ledger.publish([credit('A', 1, 5)]);
  expect(await instance.balance('A', 1)).toMatchObject({ balanceMinor: '5' });
});

// The fault suite raises this to a million.
const PARKED = Number(process.env.PARKED_EVENTS ?? 100_000);

test(`${PARKED} parked events drain in bounded transactions, through a kill, while their partition moves`, async () => {
  const place = { partition: 0 };
  const sequenceOf = async (id: string) =>
    Number((await ledger.sql('SELECT sequence FROM accounts WHERE account_id = $1', [id]))[0]?.sequence);
  const first = await ledger.start(QUICK_TAKEOVER);
  await ledger.publish(
    range(2, PARKED + 1).map((n) => credit('long', n, 1, { eventId: `e${n}` })),
    place,
  );
  await ledger.caughtUp(300_000);
  expect((await first.balance('long')).gap).toMatchObject({ missingSequence: 1, parkedEvents: PARKED });

  const halfway = await holdLock(
    ledger,
    `SELECT FROM parked_events WHERE sequence = ${PARKED / 2} FOR UPDATE`,
  );
  await ledger.publish([credit('long', 1, 1)], place);
  await halfway.waiter();
  await ledger.publish([credit('neighbour', 1, 1)], place);
  await first.balance('neighbour', 1);
  await first.stop('SIGKILL');
  await halfway.release();
  expect(await sequenceOf('long')).toBeGreaterThan(PARKED / 4);
  expect(await sequenceOf('long')).toBeLessThan(PARKED / 2);

  const second = await ledger.start(QUICK_TAKEOVER);
  await ledger.caughtUp(300_000);

  expect(await second.balance('long')).toMatchObject({ balanceMinor: String(PARKED + 1), gap: null });
  const [largest] = await ledger.sql(
    'SELECT count(*)::int FROM processed_events GROUP BY xmin::text ORDER BY 1 DESC LIMIT 1',
  );
  expect(largest.count).toBeLessThan(11_000);
  expect((await runCli(['verify'], ledger.variables)).code).toBe(0);
}, 900_000);
