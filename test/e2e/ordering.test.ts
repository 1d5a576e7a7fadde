import { createProducer } from '../../src/producer.js';
import { credit, debit, range } from '../support/events.js';
import type { Instance } from '../support/instance.js';
import { JAVA_KEYS } from '../support/java-keys.js';
import { TestLedger } from '../support/test-ledger.js';
import { eventually } from '../support/wait.js';

const PARKED = 'convoy_ledger_records_total{ending="parked"}';
const MISKEYED = 'convoy_ledger_miskeyed_records_total';

let ledger: TestLedger;
let instance: Instance;

beforeAll(async () => {
  ledger = await TestLedger.create();
  instance = await ledger.start();
});
afterAll(() => ledger.close());

/** Each debit takes all but 1 of the credit before it, so a swap of the two would decline it. */
function history(accountId: string, length: number): any[] {
  return range(1, length).map((n) => (n % 2 === 1 ? credit(accountId, n, 1000) : debit(accountId, n, 999)));
}

const partitionsOf = (entries: any[]) => [...new Set(entries.map(({ source }) => source.partition))].sort();
const effectsOf = (entries: any[]) =>
  entries.map(({ sequence, outcome, balanceAfterMinor }) => ({ sequence, outcome, balanceAfterMinor }));

/** How much a counter grows through `work`. The counters move just after the database does. */
async function expectGrowth(series: string, growth: number, work: () => Promise<unknown>) {
  const before = await instance.metric(series);
  await work();
  await ledger.caughtUp();
  await eventually(async () => (await instance.metric(series)) >= before + growth);
  expect(await instance.metric(series)).toBe(before + growth);
}

test('accounts published concurrently each keep their order, and nothing has to wait', async () => {
  const accounts = range(1, 30).map((n) => `concurrent-${n}`);
  const producer = createProducer({ brokers: ledger.servers.kafkaBrokers, topic: ledger.topic });
  const overRest = async (accountId: string) => {
    for (const event of history(accountId, 20))
      expect((await instance.post('/v1/events', event)).status).toBe(202);
  };
  const allAtOnce = (accountId: string) => Promise.all(history(accountId, 20).map(producer.publish));

  await expectGrowth(PARKED, 0, () =>
    Promise.all(accounts.map((id, index) => (index % 3 === 0 ? overRest(id) : allAtOnce(id)))).finally(
      producer.close,
    ),
  );

  const histories = await Promise.all(accounts.map((id) => instance.entries(id)));
  for (const entries of histories) {
    expect(entries.map(({ sequence, outcome }) => [sequence, outcome])).toEqual(
      range(1, 20).map((n) => [n, 'posted']),
    );
    const offsets = entries.map(({ source }) => Number(source.offset));
    expect(offsets).toEqual(offsets.toSorted((a, b) => a - b));
    expect(partitionsOf(entries)).toHaveLength(1);
    expect(entries.at(-1).balanceAfterMinor).toBe('10');
  }
  expect(partitionsOf(histories.flat())).toEqual([0, 1, 2]);
});

test("an account stays on the Java client's partition, through REST and through kafkajs", async () => {
  const accounts = JAVA_KEYS.filter(({ key }) => key !== '');

  await expectGrowth(MISKEYED, 0, async () => {
    await instance.post(
      '/v1/events',
      accounts.map(({ key }) => credit(key, 1, 1)),
    );
    await ledger.publish(accounts.map(({ key }) => credit(key, 2, 1)));
  });

  for (const { key, of3 } of accounts) {
    const partitions = (await instance.entries(key)).map(({ source }) => source.partition);
    expect({ key, partitions }).toEqual({ key, partitions: [of3, of3] });
  }
});

test('without a key an account spreads over the partitions, is counted, and gets the same entries', async () => {
  await expectGrowth(MISKEYED, 60, async () => {
    await ledger.publish(history('keyed', 60));
    await ledger.publish(history('keyless', 60), { key: null });
  });

  const [keyed, keyless] = await Promise.all([instance.entries('keyed'), instance.entries('keyless')]);
  expect(partitionsOf(keyed)).toHaveLength(1);
  expect(partitionsOf(keyless)).toEqual([0, 1, 2]);
  expect(effectsOf(keyless)).toEqual(effectsOf(keyed));
  expect(await instance.balance('keyless')).toMatchObject({ balanceMinor: '30', sequence: 60, gap: null });
});

test('a debit that overtakes its credit under another key is parked, and holds up no one', async () => {
  await expectGrowth(MISKEYED, 1, () =>
    ledger.publish([debit('overtaken', 2, 70000)], { key: 'other', partition: 1 }),
  );
  await ledger.publish([credit('behind', 1, 5)], { partition: 1 });

  expect(await instance.balance('behind', 1)).toMatchObject({ balanceMinor: '5' });
  expect(await instance.balance('overtaken')).toMatchObject({
    balanceMinor: '0',
    currency: null,
    sequence: 0,
    gap: { missingSequence: 1, parkedEvents: 1 },
  });

  await ledger.publish([credit('overtaken', 1, 100000)], { partition: 2 });
  expect(await instance.balance('overtaken', 2)).toMatchObject({ balance: '300.00', gap: null });
});

test("Kafka's committed offsets are each partition's last offset plus one", async () => {
  const expected: { partition: number; offset: string }[] = [];
  for (const partition of [0, 1, 2]) {
    await ledger.publish(history(`last-${partition}`, partition + 1), { partition });
    await instance.balance(`last-${partition}`, partition + 1);
    const { source } = (await instance.entries(`last-${partition}`)).at(-1);
    expected.push({ partition, offset: String(BigInt(source.offset) + 1n) });
  }

  await eventually(async () => {
    const [committed] = await ledger.admin.fetchOffsets({ groupId: ledger.groupId, topics: [ledger.topic] });
    expect(committed!.partitions.toSorted((a, b) => a.partition - b.partition)).toMatchObject(expected);
    return true;
  });
});
