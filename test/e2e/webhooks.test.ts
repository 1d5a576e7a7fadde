import { randomBytes } from 'node:crypto';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import kafkajs from 'kafkajs';
import { Webhook } from 'standardwebhooks';
import { createTopics, LOCAL_TOPIC_SHAPE } from '../../src/platform/kafka/topics.js';
import type { Variables } from '../support/cli.js';
import { type Instance, SECRETS } from '../support/instance.js';
import { TestLedger } from '../support/test-ledger.js';
import { eventually } from '../support/wait.js';

const SECRET = randomBytes(24).toString('base64');
const TOKEN = randomBytes(24).toString('hex');
const folder = mkdtempSync(join(tmpdir(), 'webhooks-'));
const sources = (amount = 'amount') => `sources:
  acme:
    scheme: standard-webhooks
    secretsEnv: ACME_SECRETS
    correlationId: "{/request}"
    events:
      - when: { /type: paid }
        type: credit
        accountId: "{/customer}"
        eventId: "payment:{/id}"
        amountMinor: "{/${amount}}"
        currency: USD
  plain:
    scheme: token
    secretsEnv: PLAIN_TOKENS
    key: "{/id}"
    correlationId: "{/items/*}"
`;

let ledger: TestLedger;
let api: Instance;
let topic: string;

function settings(file = sources(), more: Variables = {}): Variables {
  const path = join(folder, `${randomBytes(4).toString('hex')}.yaml`);
  writeFileSync(path, file);
  return {
    ROLES: 'api,ledger,webhook-receiver,webhook-store',
    WEBHOOK_SOURCES_FILE: path,
    WEBHOOK_DELIVERIES_TOPIC: topic,
    WEBHOOK_GROUP_ID: topic,
    ACME_SECRETS: `whsec_${randomBytes(24).toString('base64')}, whsec_${SECRET}`,
    PLAIN_TOKENS: TOKEN,
    LOG_LEVEL: 'debug',
    ...more,
  };
}

beforeAll(async () => {
  ledger = await TestLedger.create();
  topic = `${ledger.name}.deliveries`;
  await createTopics(ledger.admin, [topic], LOCAL_TOPIC_SHAPE);
  api = await ledger.start(settings());
});
afterAll(async () => {
  await ledger.close();
  rmSync(folder, { recursive: true });
});

function sign(key: string, content: object, secret = SECRET) {
  const [body, now] = [JSON.stringify(content), new Date()];
  const headers = {
    'webhook-id': key,
    'webhook-timestamp': String(Math.floor(+now / 1000)),
    'webhook-signature': new Webhook(secret).sign(key, now, body),
  };
  return api.request('/webhooks/acme', { method: 'POST', body, headers });
}
const deliver = async (key: string, content: object) => expect((await sign(key, content)).status).toBe(200);
const paid = (customer: string, id: string, amount?: number) => ({ type: 'paid', customer, id, amount });

async function sendPlain(body: Buffer, isChunked = false) {
  const content = isChunked ? { body: new Blob([body as any]).stream(), duplex: 'half' } : { body };
  const init: any = { method: 'POST', headers: { 'asaas-access-token': TOKEN }, ...content };
  return (await api.request('/webhooks/plain', init)).status;
}

/** Waits until every record of the deliveries topic is stored. */
const allStored = () =>
  eventually(async () => {
    const ends = await ledger.admin.fetchTopicOffsets(topic);
    const [{ read }] = await ledger.sql(
      'SELECT coalesce(sum(next_offset), 0) AS read FROM partition_positions WHERE topic = $1',
      [topic],
    );
    return Number(read) === ends.reduce((sum, { high }) => sum + Number(high), 0);
  });

async function find(query: string, source = 'acme') {
  await allStored();
  return api.list(`/v1/webhooks/${source}/deliveries?${query}`);
}
const posted = (key: string) =>
  eventually(async () => (await find(`key=${key}`)).find(({ entries }) => entries.length > 0));
const replay = (id: string, secret = SECRETS.admin, source = 'acme') =>
  api.request(`/v1/webhooks/${source}/deliveries/${id}/replay`, {
    method: 'POST',
    headers: { authorization: `Bearer ${secret}` },
  });

async function expectLimit(kib: number) {
  for (const isChunked of [false, true]) {
    const body = randomBytes(kib * 1024);
    expect(await sendPlain(body, isChunked)).toBe(200);
    await allStored();
    const { items } = await api.get('/v1/webhooks/plain/deliveries?order=newest&limit=1');
    expect(Buffer.from(items[0].bodyBase64, 'base64').equals(body)).toBe(true);
    expect(await sendPlain(randomBytes(kib * 1024 + 1), isChunked)).toBe(413);
  }
}

test('a wrong signature gets 401, an unknown source 404, and neither reaches Kafka', async () => {
  const before = await ledger.admin.fetchTopicOffsets(topic);
  const forged = await sign('forged', paid('f', '1', 5), randomBytes(24).toString('base64'));
  expect(forged).toMatchObject({ status: 401, body: { code: 'bad_signature' } });
  expect((await api.post('/webhooks/plain', {})).status).toBe(401);
  expect(await api.post('/webhooks/other', {})).toMatchObject({
    status: 404,
    body: { code: 'unknown_source' },
  });
  expect(await ledger.admin.fetchTopicOffsets(topic)).toEqual(before);
});

test('repeats are stored once, and a payment that two deliveries describe is posted once', async () => {
  const content = { ...paid('once', 'p1', 1999), request: 'r1' };
  await Promise.all([1, 2, 3, 4].map(() => deliver('once', content)));
  const delivery = await posted('once');
  expect(delivery).toMatchObject({ status: 'mapped', body: JSON.stringify(content), correlationIds: ['r1'] });
  expect(delivery.entries).toMatchObject([{ eventId: 'payment:p1', amountMinor: '1999', outcome: 'posted' }]);
  await deliver('once', content);
  await deliver('again', content);
  await deliver('next', paid('once', 'p2', 1));
  await posted('next');
  await eventually(
    async () => (await api.metric('convoy_ledger_webhook_deliveries_total{ending="mapped"}')) === 3,
  );
  expect((await find('correlationId=r1')).map(({ key }) => key)).toEqual(['once', 'again']);
  expect(await api.balance('once')).toMatchObject({ balanceMinor: '2000', quarantinedEvents: 0 });
  expect(await replay(delivery.id)).toMatchObject({ status: 409, body: { code: 'already_mapped' } });
});

test('other content under a key is kept once and flagged, and posts only when it is replayed', async () => {
  for (const amount of [10, 20, 20]) await deliver('clash', paid('clash', `p${amount}`, amount));
  await posted('clash');
  const stored = await find('key=clash');
  expect(stored).toMatchObject([{ status: 'mapped' }, { status: 'conflict', events: [], entries: [] }]);
  expect(await find('status=conflict')).toEqual([stored[1]]);
  expect((await api.balance('clash')).balanceMinor).toBe('10');
  expect((await replay(stored[1].id)).status).toBe(202);
  await eventually(async () => (await api.balance('clash')).balanceMinor === '30');
});

test('deliveries that match no rule are just stored, and are paged in both orders', async () => {
  const keys = ['n1', 'n2', 'n3'];
  for (const key of keys) {
    await deliver(key, { type: 'noted', request: 'paged' });
    await allStored();
  }
  expect(await find('status=stored')).toMatchObject(keys.map((key) => ({ key, cause: null, events: [] })));
  for (const [order, expected] of [
    ['', keys],
    ['&order=newest', [...keys].reverse()],
  ] as const) {
    const path = `/v1/webhooks/acme/deliveries?correlationId=paged&limit=2${order}`;
    const first = await api.get(path);
    const second = await api.get(`${path}&after=${first.next}`);
    expect([...first.items, ...second.items].map(({ key }) => key)).toEqual(expected);
    expect(second.next).toBeNull();
  }
});

test('look-ups need a key and sound parameters', async () => {
  expect((await api.request('/v1/webhooks/acme/deliveries', { headers: {} })).status).toBe(401);
  for (const path of ['acme/deliveries?status=lost', 'acme/deliveries?key=%00', '%00/deliveries'])
    expect((await api.request(`/v1/webhooks/${path}`)).status).toBe(400);
});

test('any bytes are stored as they came', async () => {
  const bodies = [
    ...['', '\0', '{"id":"\\u0000","items":["\\u0000","\\ud800"]}', '{"id":"\\ud800"}', '{"a":😀\0'],
    '['.repeat(200_000) + ']'.repeat(200_000),
    JSON.stringify({ id: randomBytes(100_000).toString('hex') }),
    JSON.stringify({ id: '😀'.repeat(256), items: ['😀'.repeat(256), 'a"{,}\\', 'NULL'] }),
    JSON.stringify({ id: 'many', items: Array.from({ length: 20_000 }, (_, index) => index) }),
    Buffer.from([0xff, 0xfe]),
  ].map((body) => Buffer.from(body as string));
  for (const body of bodies) expect(await sendPlain(body)).toBe(200);
  expect((await find('', 'plain')).map(({ bodyBase64 }) => bodyBase64).sort()).toEqual(
    bodies.map((body) => body.toString('base64')).sort(),
  );
  expect(await find('correlationId=19999', 'plain')).toMatchObject([{ key: 'many' }]);
  expect(await find(`correlationId=${encodeURIComponent('a"{,}\\')}`, 'plain')).toHaveLength(1);
});

test('512 KiB is taken and a byte more is not, with or without a declared length', () => expectLimit(512));

test('a record that no receiver wrote is quarantined', async () => {
  const producer = ledger.kafka.producer({ createPartitioner: kafkajs.Partitioners.DefaultPartitioner });
  await producer.connect();
  await producer.send({ topic, messages: [{ value: 'junk\n\0' }] }).finally(() => producer.disconnect());
  await allStored();
  expect(await ledger.sql('SELECT reason, source_topic, value FROM quarantined_records')).toEqual([
    { reason: 'invalid', source_topic: topic, value: Buffer.from('junk\n\0') },
  ]);
});

test('a failed delivery names its cause, and posts when it is replayed after the file is mended', async () => {
  await deliver('mend', { ...paid('mend', 'p1'), total: 700 });
  const [failed] = await find('status=failed');
  expect(failed).toMatchObject({
    key: 'mend',
    cause: 'rule 1: amountMinor needs a text or a number at /amount',
  });
  await api.stop();
  api = await ledger.start(settings(sources('amount|/total'), { WEBHOOK_MAX_BODY_KIB: '900' }));

  expect((await replay(failed.id, SECRETS.write)).status).toBe(403);
  expect((await replay(failed.id, SECRETS.admin, 'plain')).status).toBe(404);
  expect((await replay(failed.id)).status).toBe(202);
  expect(await posted('mend')).toMatchObject({
    id: failed.id,
    status: 'mapped',
    cause: null,
    replayedBy: 'admin-key',
  });
  expect((await api.balance('mend')).balanceMinor).toBe('700');
});

test('the largest limit, 900 KiB, fits through Kafka', () => expectLimit(900));

test('no secret is in the database, Kafka or the log', async () => {
  const records: string[] = [];
  const ends = await ledger.admin.fetchTopicOffsets(topic);
  const consumer = ledger.kafka.consumer({ groupId: `${topic}.reader`, maxWaitTimeInMs: 100 });
  await consumer.subscribe({ topic, fromBeginning: true });
  await consumer.run({
    eachMessage: async ({ message: { key, value, headers } }) => {
      records.push([key, value, ...Object.values(headers ?? {})].join());
    },
  });
  const count = ends.reduce((sum, { high }) => sum + Number(high), 0);
  await eventually(() => records.length === count).finally(() => consumer.disconnect());
  const rows = await ledger.sql(
    `SELECT (to_jsonb(d) - 'body')::text || encode(body, 'escape') AS text FROM webhook_deliveries d`,
  );
  const logs = ledger.instances.map(({ stdout, stderr }) => stdout + stderr);
  for (const texts of [records, rows.map(({ text }) => text), logs]) {
    expect(texts.join()).not.toBe('');
    expect(texts.some((text) => text.includes(SECRET) || text.includes(TOKEN))).toBe(false);
  }
});

describe('the boot stops', () => {
  async function failure(variables: Variables) {
    const instance = ledger.spawn({ ...variables, ROLES: 'webhook-receiver' });
    expect(await instance.exited).toBeGreaterThan(0);
    return instance.stdout + instance.stderr;
  }

  test('on a faulty file', async () => {
    expect(await failure(settings(sources().replace('token', 'none')))).toContain(
      'line 14: scheme must be one of',
    );
  });

  test('on a missing secret', async () => {
    expect(await failure(settings(sources(), { PLAIN_TOKENS: ' , ' }))).toContain(
      'line 15: secretsEnv names PLAIN_TOKENS, which is not set',
    );
  });

  test('on a topic that is too small for a delivery', async () => {
    const small = `${topic}.small`;
    const configEntries = [{ name: 'max.message.bytes', value: '100000' }];
    await ledger.admin.createTopics({ waitForLeaders: false, topics: [{ topic: small, configEntries }] });
    await createTopics(ledger.admin, [small], LOCAL_TOPIC_SHAPE);
    expect(await failure(settings(sources(), { WEBHOOK_DELIVERIES_TOPIC: small }))).toContain(
      'max.message.bytes=100000',
    );
  });
});
