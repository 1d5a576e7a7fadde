import { resolve } from 'node:path';
import { ConfigResourceTypes } from 'kafkajs';
import { holdLock } from '../support/database-tools.js';
import { credit, debit, range } from '../support/events.js';
import type { Instance } from '../support/instance.js';
import { JavaClient, recordOf } from '../support/java-client.js';
import { sharedServers } from '../support/servers.js';
import { storedBatches } from '../support/stored-batches.js';
import { TestLedger } from '../support/test-ledger.js';
import { eventually } from '../support/wait.js';

const MIB = 2 ** 20;
const LARGE_ZSTD_BATCHES = {
  'compression.type': 'zstd',
  'batch.size': 24 * MIB,
  'max.request.size': 24 * MIB,
};

let java: JavaClient;
let ledger: TestLedger;

// The first run on a machine may install a JDK.
beforeAll(async () => void (java = await JavaClient.start(sharedServers().kafkaBrokers)), 600_000);
afterAll(() => java.close());

/** Returns once the broker has the setting. */
async function configureTopic(name: string, value: string) {
  const topic = { type: ConfigResourceTypes.TOPIC, name: ledger.topic };
  await ledger.admin.alterConfigs({
    validateOnly: false,
    resources: [
      {
        ...topic,
        configEntries: [
          { name, value },
          { name: 'retention.ms', value: '-1' },
        ],
      },
    ],
  });
  await eventually(async () => {
    const { resources } = await ledger.admin.describeConfigs({
      includeSynonyms: false,
      resources: [{ ...topic, configNames: [name] }],
    });
    return resources[0]!.configEntries[0]!.configValue === value;
  });
}

function deleteBefore(partition: number, offset: number) {
  const partitions = [{ partition, offset: String(offset) }];
  return ledger.admin.deleteTopicRecords({ topic: ledger.topic, partitions });
}

const tips = (accountId: string, first: number, last: number) =>
  range(first, last).map((n) => credit(accountId, `tip ${n}`, 1));

describe('at boot', () => {
  beforeEach(async () => void (ledger = await TestLedger.create()));
  afterEach(() => ledger.close());

  test.each(['compact', 'compact,delete'])('a topic whose policy is %s is refused', async (policy) => {
    await configureTopic('cleanup.policy', policy);

    const instance = ledger.spawn();

    expect(await instance.exited).toBe(1);
    expect(instance.stderr).toMatch(/is compacted, .* Set its cleanup.policy to delete/);
  });

  test('a new group reads from the beginning, and reports what was deleted before it came', async () => {
    await ledger.publish([credit('whole', 1, 100), debit('whole', 2, 30)], { partition: 0 });
    await ledger.publish(tips('cut', 0, 9), { partition: 1 });
    await ledger.publish(tips('gone', 0, 2), { partition: 2 });
    await deleteBefore(1, 4);
    await deleteBefore(2, 3);

    const instance = await ledger.start();
    await eventually(async () => (await instance.get('/v1/status')).lag === '0');

    expect(await instance.balance('whole')).toMatchObject({ balanceMinor: '70' });
    expect(await instance.balance('cut')).toMatchObject({ balanceMinor: '6' });
    await expectLoss(instance, 1, 0, 3);
    await expectLoss(instance, 2, 0, 2);
    expect(await instance.metric(`convoy_ledger_lost_offsets{topic="${ledger.topic}"}`)).toBe(7);
  });

  test('a subscription waits for a topic that has no leaders yet', async () => {
    // The lock holds the boot after its check of the topic, and before it subscribes.
    const lock = await holdLock(ledger, "SELECT pg_advisory_xact_lock(hashtext('convoy-ledger migrations'))");
    const instance = ledger.spawn();
    await lock.waiter();
    await ledger.admin.deleteTopics({ topics: [ledger.topic] });
    await eventually(async () => !(await ledger.admin.listTopics()).includes(ledger.topic));
    await lock.release();
    await instance.prints(/will rejoin/);

    await ledger.createTopic();
    await ledger.publish([credit('new', 1, 5)]);

    await instance.ready();
    expect(await instance.balance('new', 1)).toMatchObject({ balanceMinor: '5' });
  });

  test('a batch that inflates past the limit stops its partition alone, until the limit is raised', async () => {
    const producer = await java.producer(LARGE_ZSTD_BATCHES);
    const padded = range(2, 41).map((n) => credit('big', n, 1, { padding: ' '.repeat(60_000) }));
    await ledger.publish([credit('big', 1, 1)], { partition: 0 });
    await producer.send(
      ledger.topic,
      padded.map((event) => recordOf(event, { partition: 0 })),
    );
    await ledger.publish([credit('big', 42, 1)], { partition: 0 });
    expect((await storedBatches(ledger, 0, 1))[0]!.bytes).toBeLessThan(10_000);

    const limited = await ledger.spawn({ KAFKA_MAX_INFLATED_MIB: '2' }).listening();
    const reason =
      /offset 1 of \S+ partition 0 inflates past 2 MiB. To read it, raise KAFKA_MAX_INFLATED_MIB/;
    await limited.prints(reason);
    await ledger.publish([credit('beside', 1, 5)], { partition: 1 });

    expect(await limited.balance('beside', 1)).toMatchObject({ balanceMinor: '5' });
    expect(await limited.balance('big')).toMatchObject({ balanceMinor: '1', gap: null });
    expect(await limited.request('/health/ready')).toMatchObject({
      status: 503,
      body: { detail: expect.stringMatching(reason) },
    });
    expect(await limited.get('/v1/status')).toMatchObject({ lag: '41', quarantinedRecords: 0 });
    expect(await limited.stop()).toBe(0);
    expect(limited.stdout.match(/Joined the consumer group|inflates past/g)).toHaveLength(2);

    const raised = await ledger.start({ KAFKA_MAX_INFLATED_MIB: '3' });
    expect(await raised.balance('big', 42)).toMatchObject({ balanceMinor: '42' });
  });

  test('an idle instance spins no timer, and Node warns of nothing', async () => {
    const nodeArguments = ['--import', resolve('test/support/count-timers.mjs')];
    const instance = await ledger.start({}, { nodeArguments });
    // This opens the producer's connection too.
    expect((await instance.post('/v1/events?waitMs=30000', credit('idle', 1, 1))).status).toBe(200);

    instance.child.kill('SIGUSR2');
    const counts = JSON.parse((await instance.prints(/^\{"timersPerWrite".*\}$/m))[0]);

    // Left to itself, kafkajs fires hundreds for each request.
    expect(counts.timersPerWrite).toBeLessThan(20);
    expect(counts.negativeDelays).toBe(0);
    expect(instance.stderr).toBe('');
  });
});

async function expectLoss(instance: Instance, partition: number, first: number, last: number) {
  await instance.prints(
    new RegExp(`"error".*"partition":${partition},.*Kafka deleted offsets ${first} to ${last} before`),
    60_000,
  );
  const { lostRanges } = await instance.get('/v1/status');
  expect(lostRanges.filter((lost: any) => lost.partition === partition)).toMatchObject([
    { firstOffset: String(first), lastOffset: String(last) },
  ]);
}

describe('while running', () => {
  let instance: Instance;

  beforeAll(async () => {
    ledger = await TestLedger.create({ partitions: 4 });
    instance = await ledger.start();
  });
  afterAll(() => ledger.close());

  const timesOf = async (accountId: string) =>
    (await instance.entries(accountId)).map(({ occurredAt }) => Date.parse(occurredAt));

  test('deleting records that were read loses nothing', async () => {
    await ledger.publish(tips('read', 0, 2), { partition: 3 });
    await ledger.caughtUp();
    await deleteBefore(3, 3);
    await ledger.publish(tips('read', 3, 3), { partition: 3 });
    await ledger.caughtUp();

    expect(await instance.balance('read')).toMatchObject({ balanceMinor: '4' });
    expect(await instance.get('/v1/status')).toMatchObject({ lostRanges: [] });
  });

  test.each([
    { name: 'some', partition: 1, left: 2 },
    { name: 'all', partition: 2, left: 0 },
  ])('deleting $name of the unread records is reported', async ({ name, partition, left }) => {
    const lostOffsets = () => instance.metric(`convoy_ledger_lost_offsets{topic="${ledger.topic}"}`);
    const lostBefore = await lostOffsets();
    await ledger.publish(tips(name, 0, 1), { partition });
    await ledger.caughtUp();
    // An open transaction keeps the consumer from what follows.
    const holder = await java.transactionalProducer({ 'transaction.timeout.ms': 600_000 });
    await holder.begin();
    await holder.send(ledger.topic, [recordOf(credit(name, 'open', 1), { partition })]);
    await ledger.publish(tips(name, 3, 9), { partition });

    await deleteBefore(partition, 10 - left);

    try {
      await expectLoss(instance, partition, 2, 9 - left);
    } finally {
      await holder.abort();
    }
    await ledger.publish(tips(name, 11, 11), { partition });
    await ledger.caughtUp();
    expect(await instance.balance(name)).toMatchObject({ balanceMinor: String(3 + left) });
    expect(await lostOffsets()).toBe(lostBefore + 8 - left);
  });

  test('one batch of 150,000 records is read', async () => {
    const producer = await java.producer(LARGE_ZSTD_BATCHES);
    const records = range(1, 150_000).map((n) => recordOf(credit('many', n, 1), { partition: 0 }));
    const [offset] = await producer.send(ledger.topic, records);
    expect(await storedBatches(ledger, 0, offset!)).toMatchObject([{ records: 150_000 }]);

    await ledger.caughtUp();

    expect(await instance.balance('many')).toMatchObject({ sequence: 150_000, balanceMinor: '150000' });
  });

  test("a record's own time is kept if it can be, and otherwise the time of reading is", async () => {
    await configureTopic('message.timestamp.after.max.ms', '9223372036854775807');
    const usable = [1_700_000_000_000, 0, Date.parse('9999-12-31T23:59:59.999Z'), 1_600_000_000_001];
    // Nanoseconds, microseconds, and the largest that Kafka holds.
    const unusable = ['1700000000000000000', '1700000000000000', '9223372036854775807'];
    const stamped = (timestamp: number | string) =>
      recordOf(credit('times', `${timestamp}`, 1), { timestamp });
    const startedAt = Date.now();

    // In one batch, where each time is stored as its distance from the first.
    await (await java.producer()).send(ledger.topic, [...unusable, ...usable].map(stamped));
    await ledger.publish([credit('times', 'no time', 1)], { timestamp: '-1' });
    await ledger.caughtUp();

    const times = (await timesOf('times')).map((ms) => (ms >= startedAt && ms <= Date.now() ? 'now' : ms));
    expect(times).toEqual(['now', 'now', 'now', ...usable, 'now']);
  });

  test("under LogAppendTime, the broker's time replaces the producer's", async () => {
    await configureTopic('message.timestamp.type', 'LogAppendTime');
    const producer = await java.producer({ 'compression.type': 'lz4' });
    const records = [1000, 5000].map((timestamp) =>
      recordOf(credit('stamped', `${timestamp}`, 1), { timestamp }),
    );
    const before = Date.now();
    await producer.send(ledger.topic, records);
    const after = Date.now();
    await ledger.caughtUp();

    const [first, second] = await timesOf('stamped');
    expect(first).toBeGreaterThanOrEqual(before);
    expect(first).toBeLessThanOrEqual(after);
    expect(second).toBe(first);
  });
});
