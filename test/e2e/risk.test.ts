import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createTopics, LOCAL_TOPIC_SHAPE } from '../../src/platform/kafka/topics.js';
import { holdLock } from '../support/database-tools.js';
import { range } from '../support/events.js';
import type { Instance } from '../support/instance.js';
import { JavaClient } from '../support/java-client.js';
import { TestLedger } from '../support/test-ledger.js';
import { readTopic } from '../support/topic-reader.js';
import { eventually } from '../support/wait.js';

const T = 1_700_000_000;
const folder = mkdtempSync(join(tmpdir(), 'risk-'));

let ledger: TestLedger;
let java: JavaClient;
let api: Instance;

// The rig's own topic carries the risk events, so that its ways of sending and waiting apply to them.
const variables = () => ({
  ROLES: 'api,risk',
  ACCOUNT_EVENTS_TOPIC: `${ledger.name}.accounts`,
  RISK_EVENTS_TOPIC: ledger.topic,
  RISK_DECISIONS_TOPIC: `${ledger.name}.decisions`,
  RISK_GROUP_ID: `${ledger.name}.risk`,
});

// The first run on a machine may install a JDK.
beforeAll(async () => {
  ledger = await TestLedger.create({ partitions: 4 });
  const { ACCOUNT_EVENTS_TOPIC, RISK_DECISIONS_TOPIC } = variables();
  await createTopics(ledger.admin, [ACCOUNT_EVENTS_TOPIC, RISK_DECISIONS_TOPIC], LOCAL_TOPIC_SHAPE);
  // A partition that retention emptied before the group first came must not keep a decision waiting.
  await ledger.send([{ partition: 3, value: 'expired' }]);
  await ledger.admin.deleteTopicRecords({ topic: ledger.topic, partitions: [{ partition: 3, offset: '1' }] });
  [api, java] = await Promise.all([ledger.start(variables()), JavaClient.start(ledger.servers.kafkaBrokers)]);
}, 600_000);

afterAll(async () => {
  await Promise.all([ledger.close(), java.close()]);
  rmSync(folder, { recursive: true });
});

const event = (userId: string, type: string, second = 0, more = {}) => ({
  type,
  userId,
  timestamp: T + second,
  ...more,
});
const usd = (amountMinor: number) => ({ amountMinor, currency: 'USD' });
const keyed = (sent: { userId: string }) => ({ key: sent.userId, value: JSON.stringify(sent) });
const sendTo = (partition: number, sent: object) => ledger.send([{ partition, value: JSON.stringify(sent) }]);
const verdicts = (decisions: any[]) => decisions.map(({ decision }) => decision);

async function decide(...events: object[]) {
  const { status, body } = await api.post('/v1/risk/events?waitMs=20000', events);
  expect(status).toBe(200);
  return body.items;
}

const decisionsOf = (userId: string, count: number) =>
  eventually(async () => {
    const decisions = await api.list(`/v1/risk/users/${userId}/decisions`);
    return decisions.length >= count && decisions;
  }, 20_000);

const hasWaited = (userId: string, interval: string) =>
  eventually(async () => {
    const rows = await ledger.sql(
      'SELECT verdict FROM risk_decisions WHERE user_id = $1 AND stored_at <= now() - $2::interval',
      [userId, interval],
    );
    return rows[0];
  });

function rulesFile(text: string) {
  const RISK_RULES_FILE = join(folder, 'rules.yaml');
  writeFileSync(RISK_RULES_FILE, text);
  return { ...variables(), RISK_RULES_FILE };
}

test("the Java client's login, payment and withdrawal are allowed, and a lone payment is blocked", async () => {
  const producer = await java.producer();
  await producer.send(ledger.topic, [
    { key: 'user_12345', value: '{"type":"login","userId":"user_12345","timestamp":1700000000}' },
    keyed(event('user_12345', 'payment', 5)),
    keyed(event('user_12345', 'withdrawal', 10)),
    keyed(event('lone', 'payment')),
  ]);
  expect(await decisionsOf('user_12345', 3)).toMatchObject([
    { type: 'login', decision: 'allow', rules: [], timestamp: '2023-11-14T22:13:20.000Z' },
    { type: 'payment', decision: 'allow', rules: [] },
    { type: 'withdrawal', decision: 'allow', rules: [] },
  ]);
  const lone = await decisionsOf('lone', 1);
  expect(lone).toMatchObject([
    {
      decision: 'block',
      rules: [{ id: 'no-login', observed: { count: 0, within: '24h', fields: { type: 'payment' } } }],
      rulesVersion: expect.stringMatching(/^[\da-f]{12}$/),
    },
  ]);
  expect(await api.list('/v1/risk/decisions?decision=block')).toEqual(lone);
});

test('a payment that is read before its login, with no key and on another partition, is allowed', async () => {
  await sendTo(0, event('disorder', 'payment', 1));
  expect(await hasWaited('disorder', '0')).toEqual({ verdict: null });
  await sendTo(1, event('disorder', 'login'));
  expect(await decisionsOf('disorder', 2)).toMatchObject([
    { type: 'payment', decision: 'allow', rules: [] },
    { type: 'login', decision: 'allow' },
  ]);
});

test('a verdict waits past the grace for a partition that is behind, and holds up no other user', async () => {
  const lock = await holdLock(ledger, 'SELECT FROM partition_positions WHERE partition = 1 FOR UPDATE');
  try {
    await sendTo(1, event('behind', 'login'));
    await lock.waiter();
    await sendTo(0, event('behind', 'payment', 1));
    await sendTo(0, event('bystander', 'login'));
    expect(verdicts(await decisionsOf('bystander', 1))).toEqual(['allow']);
    expect(await hasWaited('behind', '2 seconds')).toEqual({ verdict: null });
  } finally {
    await lock.release();
  }
  expect(verdicts(await decisionsOf('behind', 2))).toEqual(['allow', 'allow']);
});

test('an aborted login does not count, and its marker keeps nothing waiting', async () => {
  const producer = await java.transactionalProducer();
  await producer.begin();
  await producer.send(ledger.topic, [{ ...keyed(event('aborted', 'login')), partition: 2 }]);
  await producer.abort();
  await sendTo(0, event('aborted', 'payment', 1));
  expect(verdicts(await decisionsOf('aborted', 1))).toEqual(['block']);
});

test('a redelivery counts once, and a reused eventId is refused and quarantined', async () => {
  const payment = event('again', 'payment', 1, { eventId: 'p1', ...usd(600_000) });
  const [, first, repeat] = await decide(event('again', 'login'), payment, payment);
  expect([repeat, ...(await decide(payment))]).toEqual([first, first]);

  const reused = await api.post('/v1/risk/events?waitMs=20000', { ...payment, amountMinor: 1 });
  expect(reused).toMatchObject({ status: 409, body: { code: 'conflict' } });
  expect(await decide(event('again', 'payment', 2, usd(400_001)))).toMatchObject([
    { decision: 'review', rules: [{ id: 'daily-outflow', observed: { sumMinor: '1000001' } }] },
  ]);
  expect(await decisionsOf('again', 3)).toHaveLength(3);
  expect(await api.list('/v1/quarantine?stream=risk&accountId=again')).toMatchObject([
    { reason: 'conflict' },
  ]);
});

test('bad records are quarantined with their bytes, and odd ones are decided', async () => {
  const bad = ['{', '[]', '{"type":"login"}', '{"userId":"a\\u0000","type":"login"}'];
  bad.push(
    JSON.stringify(event('odd', 'payment', 0, usd(1.5))),
    JSON.stringify(event('odd', 'login', -2 * T)),
  );
  const odd = ['\0', '\ud800', '😀'.repeat(9_000)].map((country) => event('odd', 'login', 0, { country }));
  odd.push(event('odd', 'login', 0, { timestamp: '0001-01-01T00:00:00Z' }));
  await ledger.send([...bad.map((value) => ({ key: 'odd', value })), ...odd.map(keyed)]);

  expect(verdicts(await decisionsOf('odd', 4))).toEqual(['allow', 'allow', 'review', 'allow']);
  const invalid = (await api.list('/v1/quarantine?stream=risk')).filter(({ reason }) => reason === 'invalid');
  expect(invalid.map(({ valueBase64 }) => Buffer.from(valueBase64, 'base64').toString())).toEqual(bad);
  expect(await api.list('/v1/quarantine')).toEqual([]);
  expect(await api.post('/v1/risk/events', bad[2])).toMatchObject({ status: 400 });
  expect(await api.request('/v1/risk/users/a%00/decisions')).toMatchObject({ status: 400 });
});

test('a timestamp far in the future neither wipes nor joins the windows of the present', async () => {
  const payments = range(1, 30).map(() => event('future', 'payment', 1, usd(1)));
  await decide(event('future', 'login'), ...payments);
  await decide(event('future', 'payment', 0, { timestamp: '9999-01-01T00:00:00Z', ...usd(5_000_000) }));
  expect(await decide(event('future', 'payment', 2, usd(1)))).toMatchObject([
    { decision: 'review', rules: [{ id: 'burst', observed: { count: 31 } }] },
  ]);
});

test('a restart keeps windows and waiting decisions, prunes old events and takes new rules', async () => {
  await decide(
    ...['small', 'large', 'stale', 'recent'].map((userId) => event(userId, 'login')),
    event('small', 'payment', 1, usd(1_000_000)),
    ...range(1, 40).map(() => event('large', 'payment', 1)),
  );
  const age = 'UPDATE risk_window_events SET stored_at = now() - $2::interval WHERE user_id = $1';
  await ledger.sql(age, ['stale', '8 days 1 hour']);
  await ledger.sql(age, ['recent', '7 days 23 hours']);
  await sendTo(0, event('left', 'payment'));
  expect(await hasWaited('left', '0')).toEqual({ verdict: null });
  await api.stop();
  const trial = '  - { id: trial, action: block, shadow: true, when: { channel: kiosk } }\n';
  api = await ledger.start(rulesFile(readFileSync('src/risk/shipped-rules.yaml', 'utf8') + trial));

  const [small, large, shadowed] = await decide(
    event('small', 'payment', 2, usd(1)),
    event('large', 'payment', 2),
    event('recent', 'payment', 2, { channel: 'kiosk' }),
  );
  expect(small.rules).toMatchObject([{ id: 'daily-outflow', observed: { sumMinor: '1000001' } }]);
  expect(large.rules).toMatchObject([{ id: 'burst', observed: { count: 41 } }]);
  expect(shadowed).toMatchObject({ decision: 'allow', rules: [{ id: 'trial', shadow: true }] });
  expect(shadowed.rulesVersion).not.toBe((await decisionsOf('recent', 2))[0].rulesVersion);
  expect(verdicts(await decisionsOf('left', 1))).toEqual(['block']);

  const kept = () =>
    ledger.sql("SELECT user_id FROM risk_window_events WHERE stored_at < now() - interval '1 day'");
  await eventually(async () => (await kept()).length < 2);
  expect(await kept()).toEqual([{ user_id: 'recent' }]);
  expect(await ledger.sql("SELECT FROM risk_users WHERE user_id = 'stale'")).toEqual([]);
  expect(await decisionsOf('stale', 1)).toHaveLength(1);
});

test('every decision is announced, keyed by user, as REST gives it', async () => {
  await decide(event('announced', 'login'), event('announced-lone', 'payment'));
  const users = await ledger.sql('SELECT DISTINCT user_id FROM risk_decisions');
  const stored = (await Promise.all(users.map(({ user_id }) => decisionsOf(user_id, 1)))).flat();
  const reader = await readTopic(ledger.kafka, variables().RISK_DECISIONS_TOPIC);
  const announced = await reader.distinct(stored.length).finally(reader.close);
  expect(announced.map(({ key, text }) => `${key} ${text}`).sort()).toEqual(
    stored.map((decision) => `${decision.userId} ${JSON.stringify(decision)}`).sort(),
  );
});

test('a faulty rules file stops the boot, and names its line', async () => {
  const instance = ledger.spawn(rulesFile('rules:\n  - id: a\n    when: { type: b }\n    action: deny\n'));
  expect(await instance.exited).toBe(1);
  expect(instance.stderr).toContain('rules.yaml, line 4: action must be one of review, block');
});
