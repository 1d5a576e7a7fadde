import { readFileSync } from 'node:fs';
import { parse } from 'yaml';
import { createTopics, LOCAL_TOPIC_SHAPE } from '../../src/platform/kafka/topics.js';
import { credit, debit } from '../support/events.js';
import type { Instance } from '../support/instance.js';
import { PAYMENT_SOURCE, paymentDelivery, PAYMENTS_PATH, signedHeaders } from '../support/payments.js';
import { TestLedger } from '../support/test-ledger.js';
import { eventually } from '../support/wait.js';

const manual = readFileSync('docs/monitoring.md', 'utf8');
const rules: { alert: string; expr: string }[] = parse(
  readFileSync('examples/prometheus/alerts.yaml', 'utf8'),
).groups.flatMap((group: any) => group.rules);

const PREFIX = 'convoy_ledger_';
const ids = { stuck: 'acct-stuck', keyless: 'acct-keyless', unknown: 'acct-unknown', user: 'user-blocked' };
const delivery = paymentDelivery(1);

let ledger: TestLedger;
let api: Instance;
let topics: Record<'accounts' | 'deliveries' | 'risk' | 'decisions', string>;
let startedMs: number;

const captures = (text: string, pattern: RegExp) => [...text.matchAll(pattern)].map((match) => match[1]!);
const namesIn = (text: string) => [...new Set(captures(text, /(convoy_ledger_\w+)/g))].sort();

/** Every series with its labels, without the prefix. */
async function scrape(instance = api): Promise<Record<string, number>> {
  const text: string = await instance.get('/metrics');
  return Object.fromEntries(
    [...text.matchAll(/^convoy_ledger_(.+) (\S+)$/gm)].map(([, series, value]) => [series, Number(value)]),
  );
}

const comesTo = (expected: Record<string, number>, instance = api) =>
  eventually(async () => {
    expect(await scrape(instance)).toMatchObject(expected);
    return true;
  }, 15_000);

const variables = (ROLES: string) => ({
  ...PAYMENT_SOURCE,
  ROLES,
  WEBHOOK_DELIVERIES_TOPIC: topics.deliveries,
  WEBHOOK_GROUP_ID: topics.deliveries,
  RISK_EVENTS_TOPIC: topics.risk,
  RISK_DECISIONS_TOPIC: topics.decisions,
  RISK_GROUP_ID: topics.risk,
});

beforeAll(async () => {
  ledger = await TestLedger.create();
  const { name } = ledger;
  topics = {
    accounts: ledger.topic,
    deliveries: `${name}.deliveries`,
    risk: `${name}.risk`,
    decisions: `${name}.decisions`,
  };
  await createTopics(ledger.admin, [topics.deliveries, topics.risk, topics.decisions], LOCAL_TOPIC_SHAPE);
  api = await ledger.start(variables('api,ledger,webhook-receiver,webhook-store,risk'));

  startedMs = Date.now();
  await ledger.publish([
    credit(ids.stuck, 1, 100),
    credit(ids.stuck, 1, 100),
    debit(ids.stuck, 2, 500),
    credit(ids.stuck, 3, 'ten'),
    credit(ids.stuck, 4, 100),
    credit(ids.stuck, 900, 100),
  ]);
  await ledger.publish([credit(ids.keyless, 1, 100)], { key: null });
  const { body } = delivery;
  await api.request(PAYMENTS_PATH, { method: 'POST', body, headers: signedHeaders(delivery) });
  await api.request(PAYMENTS_PATH, { method: 'POST', body, headers: {} });
  await api.post('/v1/risk/events?waitMs=20000', { type: 'payment', userId: ids.user });
  await api.balance(ids.stuck, 2);
  await eventually(async () => (await api.list(`/v1/accounts/${ids.stuck}/parked`)).length === 2);
  await api.post(`/v1/accounts/${ids.stuck}/parked/900/dismiss`, { reason: 'a wrong number' });
  await api.request(`/v1/accounts/${ids.unknown}/balance`);
  await api.request(`/v1/no-such-route/${ids.unknown}`);
  await api.get(`/v1/risk/users/${ids.user}/decisions`);
  await eventually(async () => (await ledger.sql('SELECT FROM processed_events')).length === 4);
});
afterAll(() => ledger.close());

test('records are counted by ending, and by batch', () =>
  comesTo({
    'records_total{ending="posted"}': 3,
    'records_total{ending="declined"}': 1,
    'records_total{ending="parked"}': 2,
    'records_total{ending="duplicate"}': 1,
    'records_total{ending="quarantined"}': 1,
    miskeyed_records_total: 1,
    'repairs_total{outcome="applied"}': 1,
    [`batch_records_sum{topic="${topics.accounts}"}`]: 9,
    [`batch_seconds_count{topic="${topics.deliveries}"}`]: 1,
    [`batch_records_sum{topic="${topics.risk}"}`]: 1,
  }));

test('webhooks and risk decisions are counted', () =>
  comesTo({
    'webhook_requests_total{source="payments",result="accepted"}': 1,
    'webhook_requests_total{source="payments",result="refused"}': 1,
    'webhook_deliveries_total{ending="mapped"}': 1,
    'webhook_deliveries_total{ending="failed"}': 0,
    'risk_records_total{ending="block"}': 1,
    'risk_rule_hits_total{rule="no-login"}': 1,
    risk_oldest_wait_seconds: 0,
    outbox_rows: 0,
  }));

test('requests are counted by route and status', () => {
  const balances = 'method="GET",route="/v1/accounts/:accountId/balance"';
  return comesTo({
    [`http_request_seconds_count{${balances},status="200"}`]: 1,
    [`http_request_seconds_count{${balances},status="404"}`]: 1,
  });
});

test('no label holds an account or a user', async () => {
  const text: string = await api.get('/metrics');
  for (const id of [...Object.values(ids), delivery.accountId]) expect(text).not.toContain(id);
});

test('the manual lists the metrics that are served, with their labels', async () => {
  const text: string = await api.get('/metrics');
  expect(namesIn(manual)).toEqual(captures(text, /^# TYPE (convoy_ledger_\w+)/gm).sort());
  for (const [, name, labels] of manual.matchAll(/^\| `(convoy_ledger_\w+)` +\|([^|]*)\|/gm)) {
    const [series] = new RegExp(`^${name}(_count)?[{ ].*`, 'm').exec(text)!;
    expect([name, ...captures(series, /(\w+)="/g)]).toEqual([name, ...captures(labels!, /`(\w+)`/g)]);
  }
});

test('the alerts use only series that are served', async () => {
  const served = Object.keys(await scrape()).map((series) => PREFIX + series.replace(/\{.*/, ''));
  const used = namesIn(rules.map(({ expr }) => expr).join());
  expect(used).toContain('convoy_ledger_lag');
  expect(used.filter((name) => !served.includes(name))).toEqual([]);
});

test('every alert has its runbook line', () => {
  const runbook = captures(manual, /^\| `(Ledger\w+)` +\| \S[^|]*\| \S[^|]*\|$/gm);
  expect(runbook).toContain('LedgerGapOld');
  expect(runbook).toEqual(rules.map(({ alert }) => alert));
});

test('an instance that consumes nothing shows the state of the group, and follows it', async () => {
  const [watcher] = await Promise.all([ledger.start(variables('api')), api.stop()]);
  const [lag, quarantined] = ['lag', 'quarantined_records'].map(
    (name) => `${name}{topic="${topics.accounts}"}`,
  ) as [string, string];
  await ledger.publish([credit(ids.stuck, 3, 10)]);
  await comesTo({ open_gaps: 1, [quarantined]: 1, [lag]: 1 }, watcher);
  const { oldest_gap_seconds } = await scrape(watcher);
  expect(oldest_gap_seconds).toBeGreaterThan(0);
  expect(oldest_gap_seconds).toBeLessThanOrEqual((Date.now() - startedMs) / 1000);

  await ledger.start(variables('ledger'));
  const [{ id }] = await watcher.list('/v1/quarantine');
  await watcher.post(`/v1/quarantine/${id}/dismiss`, { reason: 'sent again, corrected' });
  await comesTo({ open_gaps: 0, oldest_gap_seconds: 0, [quarantined]: 0, [lag]: 0 }, watcher);
});
