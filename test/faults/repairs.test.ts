import { Random } from '../../bench/workload/random.js';
import { createTopics, LOCAL_TOPIC_SHAPE } from '../../src/platform/kafka/topics.js';
import { runCli } from '../support/cli.js';
import { dump, restore } from '../support/database-tools.js';
import { credit, debit, open, range } from '../support/events.js';
import type { Instance } from '../support/instance.js';
import { TestLedger } from '../support/test-ledger.js';
import { eventually } from '../support/wait.js';
import { SESSION_TIMEOUT_MS } from './rig/kafka-cluster.js';
import { Servers } from './rig/servers.js';
import { runSettings } from './run-settings.js';

const { seed, isLong } = runSettings();
const ACCOUNTS_PER_STORY = isLong ? 200 : 4;
const LONGEST_DRAIN = isLong ? 500 : 200;
/** More repairs than one transaction takes. */
const JUNK_RECORDS = isLong ? 10_000 : 300;
const PATIENCE_MS = 600_000;

const random = new Random(seed);
let servers: Servers;
let ledger: TestLedger;
let api: Instance;
let riskTopic: string;

afterAll(async () => {
  await ledger?.close();
  await servers?.close();
});

const startConsumer = () =>
  ledger.start({ ROLES: 'ledger', KAFKA_SESSION_TIMEOUT_MS: String(SESSION_TIMEOUT_MS) });

const until = (path: string, isMet: (items: any[]) => boolean) =>
  eventually(async () => {
    const items = await api.list(path);
    return isMet(items) && items;
  }, PATIENCE_MS);

const quarantined = (id: string, count: number) =>
  until(`/v1/quarantine?accountId=${id}`, ({ length }) => length === count);

const parked = (id: string, count: number) =>
  until(`/v1/accounts/${id}/parked`, ({ length }) => length === count);

async function repair(path: string, more = {}) {
  const url = `/v1/${path}${path.includes('?') ? '&' : '?'}waitMs=30000`;
  const { status, body } = await api.post(url, { reason: `seed ${seed}`, ...more });
  expect({ path, status, body }).toMatchObject({ status: 200 });
  return body;
}

/** Each takes an account through its repairs, and gives the balance that it must end with. */
const stories: Record<string, (id: string, amount: number) => Promise<number>> = {
  async skipped(id, amount) {
    const behind = range(3, LONGEST_DRAIN - random.below(100)).map((sequence) => credit(id, sequence, 1));
    await ledger.publish([credit(id, 1, 10), ...behind]);
    await parked(id, behind.length);
    await repair(`accounts/${id}/gap/skip`, { sequence: 2 });
    // The debit is covered only after the whole drain, which it meets when the log is read again.
    const late = debit(id, 2, 10 + behind.length);
    await ledger.publish([late, late]);
    for (const record of await quarantined(id, 2)) await repair(`quarantine/${record.id}/retry`);
    await ledger.publish([credit(id, behind.length + 3, amount)]);
    return amount;
  },

  async corrected(id, amount) {
    const wrong = credit(id, 2, 1_000_000, { eventId: 'wrong' });
    await ledger.publish([wrong, wrong, credit(id, 'wrong', 1_000_000), credit(id, 3, 1)]);
    await parked(id, 2);
    await repair(`accounts/${id}/parked/2/dismiss`);
    await ledger.publish([credit(id, 2, amount), credit(id, 1, 1)]);
    return amount + 2;
  },

  async sentAgain(id, amount) {
    await ledger.publish([credit(id, 2, amount)]);
    await parked(id, 1);
    await repair(`accounts/${id}/parked/2/dismiss`);
    await ledger.publish([credit(id, 2, amount), credit(id, 1, 1)]);
    return amount + 1;
  },

  async replaced(id, amount) {
    const rival = credit(id, 12, amount);
    await ledger.publish([open(id, 10, 7), credit(id, 12, 1_000_000), rival, credit(id, 14, 5)]);
    const [record] = await quarantined(id, 1);
    const refusal = await api.post(`/v1/quarantine/${record.id}/retry?waitMs=30000`, { reason: 'too soon' });
    expect(refusal.body).toMatchObject({ code: 'repair_refused' });
    await repair(`accounts/${id}/parked/12/dismiss`);
    await repair(`quarantine/retry?accountId=${id}`);
    await repair(`accounts/${id}/gap/skip`, { sequence: 11 });
    return amount + 7;
  },

  async dismissed(id, amount) {
    await ledger.publish([amount, amount + 1, -1, -2].map((minor) => credit(id, 1, minor)));
    await repair(`quarantine/${(await quarantined(id, 3))[1].id}/dismiss`);
    await repair(`quarantine/dismiss?accountId=${id}&reason=conflict`);
    return amount;
  },
};

/** Tells every story of some more accounts, a few at a time. */
async function tell(half: string, balances: Record<string, string>) {
  for (const round of range(1, ACCOUNTS_PER_STORY / 2)) {
    const told = Object.entries(stories).map(async ([name, story]) => {
      const id = `${name}-${half}-${round}`;
      balances[id] = String(await story(id, 1 + random.below(10_000)));
    });
    await Promise.all(told);
  }
}

async function dismissJunk() {
  await ledger.publish(range(1, JUNK_RECORDS).map((sequence) => credit('junk', sequence, -1)));
  await quarantined('junk', JUNK_RECORDS);
  for (let after = ''; ;) {
    const { next } = await repair(`quarantine/dismiss?accountId=junk&limit=1000${after}`);
    if (next === null) return;
    after = `&after=${next}`;
  }
}

async function dismissRiskRecord() {
  const producer = ledger.kafka.producer();
  await producer.connect();
  await producer.send({ topic: riskTopic, messages: [{ key: 'user', value: 'not JSON' }] });
  await producer.disconnect();
  const [record] = await until('/v1/quarantine?stream=risk', ({ length }) => length === 1);
  await repair(`quarantine/${record.id}/dismiss`);
}

/** Waits for the group's offsets too, since a replay ends at the positions that the database already has. */
async function readToTheEnd() {
  await eventually(async () => {
    const ends = await ledger.admin.fetchTopicOffsets(ledger.topic);
    const [group] = await ledger.admin.fetchOffsets({ groupId: ledger.groupId, topics: [ledger.topic] });
    const stored = await ledger.sql('SELECT * FROM partition_positions WHERE topic = $1', [ledger.topic]);
    const isRead = ends.every(
      ({ partition, high }) =>
        group!.partitions.some((read) => read.partition === partition && read.offset === high) &&
        stored.some((row) => row.partition === partition && row.next_offset === high),
    );
    return isRead && (await ledger.sql('SELECT FROM accounts WHERE draining')).length === 0;
  }, PATIENCE_MS);
}

/** All but row ids and the times of writing, which a restore gives anew. */
async function snapshot() {
  const rows = async (table: string, without: string, which = 'true') => {
    const text = `SELECT (to_jsonb(t) - '{${without}}'::text[])::text AS json FROM ${table} t WHERE ${which}`;
    return (await ledger.sql(text)).map(({ json }) => json as string).sort();
  };
  const isOwn = `source_topic = '${ledger.topic}'`;
  expect(await runCli(['verify'], ledger.variables)).toMatchObject({ code: 0 });
  return {
    accounts: await rows('accounts', 'gap_since'),
    entries: await rows('processed_events', 'recorded_at'),
    parked: await rows('parked_events', ''),
    quarantine: await rows('quarantined_records', 'id,quarantined_at', isOwn),
    // When a dismissal is read before another topic's record, only the record's place and digest are kept.
    risk: await rows('quarantined_records', 'id,quarantined_at,detail,key,value,record_time', `NOT ${isOwn}`),
    repairs: await rows('repairs', 'position'),
  };
}

test(`repairs hold through a kill, a replay and two restores (seed ${seed})`, async () => {
  servers = await Servers.start(1);
  ledger = await TestLedger.create({}, servers.addresses);
  riskTopic = `${ledger.name}.risk`;
  const decisionsTopic = `${ledger.name}.decisions`;
  await createTopics(ledger.admin, [riskTopic, decisionsTopic], LOCAL_TOPIC_SHAPE);
  const startApi = () =>
    ledger.start({
      ROLES: 'api,risk',
      RISK_EVENTS_TOPIC: riskTopic,
      RISK_DECISIONS_TOPIC: decisionsTopic,
      RISK_GROUP_ID: `${ledger.name}-risk`,
    });
  let consumer: Instance;
  [api, consumer] = await Promise.all([startApi(), startConsumer()]);

  const balances: Record<string, string> = {};
  const beforeEverything = await dump(ledger);
  await tell('first', balances);
  const killAmidRepairs = async () => {
    const { length: earlier } = await api.list('/v1/repairs');
    await until('/v1/repairs', ({ length }) => length > earlier);
    const dumped = await dump(ledger);
    await consumer.stop('SIGKILL');
    consumer = await startConsumer();
    return dumped;
  };
  const [inTheMiddle] = await Promise.all([killAmidRepairs(), tell('second', balances), dismissJunk()]);
  await dismissRiskRecord();
  await readToTheEnd();

  const original = await snapshot();
  const accounts = await ledger.sql('SELECT account_id, balance_minor FROM accounts');
  expect(Object.fromEntries(accounts.map((row) => [row.account_id, row.balance_minor]))).toEqual(balances);
  expect(original.parked).toHaveLength(ACCOUNTS_PER_STORY);
  expect(await api.list('/v1/quarantine')).toHaveLength(ACCOUNTS_PER_STORY);
  expect(original.risk).toEqual([expect.stringContaining('"dismissed"')]);
  expect(original.repairs).toHaveLength(11 * ACCOUNTS_PER_STORY + JUNK_RECORDS + 1);

  await consumer.stop();
  await ledger.admin.deleteGroups([ledger.groupId]);
  consumer = await startConsumer();
  await readToTheEnd();
  expect(await consumer.metric('convoy_ledger_records_total{ending="duplicate"}')).toBeGreaterThan(
    JUNK_RECORDS,
  );
  expect(await snapshot()).toEqual(original);

  for (const dumped of [beforeEverything, inTheMiddle]) {
    await Promise.all([api.stop(), consumer.stop()]);
    await restore(ledger, dumped, '--clean', '--single-transaction');
    expect((await ledger.sql('SELECT FROM repairs')).length).toBeLessThan(original.repairs.length);
    [api, consumer] = await Promise.all([startApi(), startConsumer()]);
    await eventually(async () => {
      const read = await ledger.sql('SELECT FROM partition_positions WHERE topic = $1 AND next_offset = 1', [
        riskTopic,
      ]);
      return read.length === 1;
    }, PATIENCE_MS);
    await readToTheEnd();
    expect(await snapshot()).toEqual(original);
  }
}, 3_600_000);
