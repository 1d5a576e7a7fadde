import { dump, restore } from '../support/database-tools.js';
import { credit, range } from '../support/events.js';
import { TestLedger } from '../support/test-ledger.js';
import { eventually } from '../support/wait.js';

let ledger: TestLedger;

beforeEach(async () => {
  ledger = await TestLedger.create({ partitions: 1 });
});
afterEach(() => ledger.close());

/** Publishes credits of 1, each in a Kafka batch of its own, and waits for the last. */
async function creditAndWait(first: number, last: number) {
  await creditOnly(first, last);
  await reaches(last);
}

async function creditOnly(first: number, last: number) {
  for (const sequence of range(first, last)) await ledger.publish([credit('A', sequence, 1)]);
}

function reaches(sequence: number) {
  return eventually(async () => {
    const rows = await ledger.sql(
      'SELECT balance_minor, (SELECT count(*) FROM processed_events) FROM accounts',
    );
    expect(rows).toEqual([{ balance_minor: String(sequence), count: String(sequence) }]);
    return true;
  });
}

async function recreateTopic() {
  await ledger.admin.deleteTopics({ topics: [ledger.topic] });
  await eventually(async () => !(await ledger.admin.listTopics()).includes(ledger.topic));
  await ledger.createTopic({ partitions: 1 });
}

const setGroupOffset = (offset: number) =>
  ledger.admin.setOffsets({
    groupId: ledger.groupId,
    topic: ledger.topic,
    partitions: [{ partition: 0, offset: String(offset) }],
  });

test('a database restored under a running, idle consumer catches up by itself', async () => {
  await ledger.start();
  await creditAndWait(1, 5);
  const older = await dump(ledger);
  await creditAndWait(6, 10);

  await restore(ledger, older, '--clean');

  await reaches(10);
});

test('nothing is written into a restore that has loaded its rows and not yet built its indexes', async () => {
  const instance = await ledger.start();
  await creditAndWait(1, 5);
  const older = await dump(ledger);
  await ledger.sql('DROP SCHEMA public CASCADE; CREATE SCHEMA public');
  await restore(ledger, older, '--section=pre-data', '--section=data');

  await creditOnly(6, 10);
  await eventually(() => instance.stdout.includes('The partition waits'));
  expect(await ledger.sql('SELECT sequence FROM accounts')).toEqual([{ sequence: '5' }]);

  await restore(ledger, older, '--section=post-data');
  await reaches(10);
});

test('a topic recreated under a running consumer is read from its beginning', async () => {
  await ledger.start();
  await creditAndWait(1, 5);

  await recreateTopic();

  await creditAndWait(6, 20);
});

test('a recreated topic that has grown past the stored position is known by its fingerprint', async () => {
  const instance = await ledger.start();
  await creditAndWait(1, 5);
  await instance.stop();
  await recreateTopic();
  await creditOnly(6, 20);
  await setGroupOffset(5);

  const next = await ledger.start();

  await reaches(20);
  expect(next.stdout).toContain('The log is not the one that was read before');
});

test.each([
  ['running', 'behind', 3],
  ['running', 'ahead of', 12],
  ['stopped', 'behind', 3],
  ['stopped', 'ahead of', 12],
])(
  'a restore after a recreated topic, with the consumer %s and %s the restored position',
  async (state, _, count) => {
    const instance = await ledger.start();
    await creditAndWait(1, 5);
    const older = await dump(ledger);
    await recreateTopic();
    await creditAndWait(6, 5 + count);

    if (state === 'stopped') await instance.stop();
    await restore(ledger, older, '--clean', '--single-transaction');
    if (state === 'stopped') await ledger.start();

    await reaches(5 + count);
  },
);

test("the group's offsets, moved ahead, moved back or deleted, lose and double nothing", async () => {
  let last = 0;
  const restartAfter = async (change: () => Promise<unknown>) => {
    await creditOnly(last + 1, (last += 5));
    await change();
    const instance = await ledger.start();
    await reaches(last);
    const duplicates = await instance.metric('convoy_ledger_records_total{ending="duplicate"}');
    expect(await instance.stop()).toBe(0);
    return duplicates;
  };
  await restartAfter(async () => undefined);

  expect(await restartAfter(() => setGroupOffset(10))).toBe(0);
  expect(await restartAfter(() => setGroupOffset(7))).toBe(3);
  expect(await restartAfter(() => ledger.admin.deleteGroups([ledger.groupId]))).toBe(15);
});
