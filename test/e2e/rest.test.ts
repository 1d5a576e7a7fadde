import { credit, debit, range } from '../support/events.js';
import { type Instance, SECRETS } from '../support/instance.js';
import { TestLedger } from '../support/test-ledger.js';

let ledger: TestLedger;
let api: Instance;

beforeAll(async () => {
  ledger = await TestLedger.create();
  api = await ledger.start({ EXTRA_CURRENCIES: 'usdc:6,POINTS:0' });
});
afterAll(() => ledger.close());

/** Publishes, and gives each event's reason or outcome. */
async function apply(events: unknown) {
  const { status, body } = await api.post('/v1/events?waitMs=30000', events);
  expect({ status, body }).toMatchObject({ status: 200 });
  return body.items.map(({ outcome, reason }: any) => reason ?? outcome);
}

async function problem(request: ReturnType<Instance['request']>, status: number, code: string) {
  const response = await request;
  const words = expect.any(String);
  expect(response).toMatchObject({ status, body: { status, code, title: words, detail: words } });
  expect(response.headers.get('content-type')).toMatch(/^application\/problem\+json/);
  return response.body;
}

const endOffsets = () => ledger.admin.fetchTopicOffsets(ledger.topic);
const idsOf = (items: any[]) => items.map(({ accountId }) => accountId);

describe('publishing', () => {
  test('waitMs gives the outcomes in order, and a duplicate gets that of its original', async () => {
    const events = [credit('w', 1, 100), debit('w', 2, 101), credit('w', 'tip', 1), credit('w', 4, 1)];
    const outcomes = ['posted', 'insufficient_funds', 'posted', 'parked'];
    expect(await apply(events)).toEqual(outcomes);
    expect(await apply([...events, credit('w', 1, 999)])).toEqual([...outcomes, 'conflict']);
    expect(await api.balance('w')).toMatchObject({ balanceMinor: '101', sequence: 2, quarantinedEvents: 1 });
  });

  test('a 400 names each fault and publishes none', async () => {
    const before = await endOffsets();
    const events = [credit('f', 1, 1), credit('f', 0, 1.5), 7, debit('f', 2, 1, { currency: 'ZZZ' })];
    const { errors } = await problem(api.post('/v1/events', events), 400, 'invalid_event');
    expect(errors.map(({ index, field }: any) => `${index} ${field}`)).toEqual([
      '1 sequence',
      '1 amountMinor',
      '2 null',
      '3 currency',
    ]);
    expect(await endOffsets()).toEqual(before);
  });

  test('a body is JSON of at most 8 MiB, with 1 to 1000 events of at most 64 KiB', async () => {
    const events = range(1, 1001).map((n) => credit('many', n, 1));
    for (const body of [events, [], '[{'])
      await problem(api.post('/v1/events', body), 400, 'invalid_request');
    for (const body of ['', '{', credit('many', 1, 1, { padding: 'x'.repeat(65536) })]) {
      await problem(api.post('/v1/events', body), 400, 'invalid_event');
    }
    const fullest = JSON.stringify(events.slice(0, 1000)).padEnd(8 * 2 ** 20);
    await problem(api.post('/v1/events', `${fullest} `), 413, 'too_large');
    expect(await api.post('/v1/events', fullest)).toMatchObject({ status: 202, body: { accepted: 1000 } });
    expect(await api.balance('many', 1000)).toMatchObject({ balance: '10.00' });
    expect((await api.get('/v1/accounts/many/entries')).items).toHaveLength(100);
  });

  test('with no ledger role running, waitMs ends in 202 and the lag shows', async () => {
    const idle = await TestLedger.create();
    try {
      const instance = await idle.start({ ROLES: 'api' });
      expect(await instance.post('/v1/events?waitMs=100', credit('i', 1, 1))).toMatchObject({
        status: 202,
        body: { accepted: 1 },
      });
      expect(await instance.get('/v1/status')).toMatchObject({ lag: '1' });
    } finally {
      await idle.close();
    }
  });
});

describe('reading', () => {
  test('minSequence waits, even for an account not yet seen, or gives 409', async () => {
    const waiting = api.balance('unseen', 2);
    for (const route of ['balance', 'entries'])
      await problem(api.request(`/v1/accounts/unseen/${route}`), 404, 'account_not_found');
    await problem(
      api.request('/v1/accounts/unseen/balance?minSequence=1&waitMs=50'),
      409,
      'sequence_not_reached',
    );
    await ledger.publish([credit('unseen', 1, 100000), debit('unseen', 2, 70000)]);
    expect(await waiting).toMatchObject({
      currency: 'BRL',
      balance: '300.00',
      availableMinor: '30000',
      sequence: 2,
      gap: null,
    });
    await problem(
      api.request('/v1/accounts/unseen/balance?minSequence=3&waitMs=0'),
      409,
      'sequence_not_reached',
    );
  });

  test('an entry has its fields, an exact amount, and the metadata as it was sent', async () => {
    const metadata = '{ "z":1.10, "2":12345678901234567890, "a":["\\u00e9",1e400], "z":null }';
    const sent = {
      accountId: 'e',
      sequence: 1,
      type: 'credit',
      currency: 'BRL',
      eventId: 'e/1',
      reference: 'rent',
    };
    await apply(
      `{${JSON.stringify(sent).slice(1, -1)},"amountMinor":9007199254740993,"occurredAt":1700000000,"metadata":${metadata}}`,
    );
    await apply(debit('e', 2, 1));

    const { text, body } = await api.request('/v1/accounts/e/entries?eventId=e%2F1');
    expect(text).toContain(`"metadata":${metadata}`);
    expect(body.items).toMatchObject([sent]);
    expect(body.items[0]).toMatchObject({
      amountMinor: '9007199254740993',
      occurredAt: '2023-11-14T22:13:20.000Z',
    });
    expect(await api.get('/v1/accounts/e/entries?eventId=other')).toEqual({ items: [], next: null });
  });

  test.each(['a/b', '../x', '100%', '%2F', `o'"\\`, 'a b+c&d=e?f#g;h', 'ação-口座', '💳'])(
    'the id %s works in a path and in a query',
    async (accountId) => {
      await apply(credit(accountId, 1, 1));
      const { items } = await api.get(`/v1/balances?accountId=${encodeURIComponent(accountId)}`);
      const found = [await api.balance(accountId), ...(await api.entries(accountId)), ...items];
      expect(idsOf(found)).toEqual([accountId, accountId, accountId]);
    },
  );

  test("balances come in the order asked, with each currency's decimals", async () => {
    const expected = { JPY: '-1234', BRL: '-12.34', KWD: '-1.234', USDC: '-0.001234', POINTS: '-1234' };
    const codes = Object.keys(expected);
    await apply(codes.map((code) => debit(code, 1, 1234, { currency: code.toLowerCase(), force: true })));
    const { items } = await api.get(`/v1/balances?accountId=${['nobody', ...codes].join('&accountId=')}`);
    expect(items.map(({ currency, balance }: any) => [currency, balance])).toEqual(Object.entries(expected));
  });

  test('the longest id fits a path, and balances takes 100 of them but no more', async () => {
    await apply(credit('💷'.repeat(128), 1, 1));
    expect(await api.balance('💷'.repeat(128))).toMatchObject({ sequence: 1 });
    const asking = (count: number, id: string) =>
      `/v1/balances?${`accountId=${encodeURIComponent(id)}&`.repeat(count)}`;
    expect(await api.get(asking(100, '💶'.repeat(128)))).toEqual({ items: [], next: null });
    await problem(api.request(asking(101, 'a')), 400, 'invalid_request');
  });

  test('gaps, quarantine and status show what needs attention', async () => {
    const before = await api.get('/v1/status');
    const value = JSON.stringify(credit('stuck', 1, -1));
    await ledger.send([{ key: 'stuck', value }]);
    await apply([credit('stuck', 2, 1), credit('stuck', 3, 1)]);

    expect(await api.list('/v1/gaps')).toContainEqual({
      probableCause: expect.objectContaining({ reason: 'invalid' }),
      accountId: 'stuck',
      missingSequence: 1,
      parkedEvents: 2,
      since: expect.any(String),
    });
    expect(await api.list('/v1/quarantine?accountId=stuck')).toMatchObject([
      { reason: 'invalid', detail: expect.stringContaining('amountMinor'), valueBase64: btoa(value) },
    ]);
    expect(await api.get('/v1/status')).toMatchObject({
      lag: '0',
      openGaps: before.openGaps + 1,
      quarantinedRecords: before.quarantinedRecords + 1,
    });
  });

  test('small pages of every list add up to the whole', async () => {
    await apply(
      range(1, 5).flatMap((n) => [credit('p', n, 1), credit('p', `u${n}`, 1), credit(`p/é${n}`, 2, 1)]),
    );
    await apply(range(1, 5).map((n) => credit('p', n, 2)));
    for (const path of ['/v1/accounts', '/v1/accounts/p/entries', '/v1/gaps', '/v1/quarantine']) {
      const pages = [await api.get(`${path}?limit=2`)];
      while (pages.at(-1).next !== null)
        pages.push(await api.get(`${path}?limit=2&after=${pages.at(-1).next}`));
      const whole = await api.list(path);
      expect(whole.length).toBeGreaterThanOrEqual(5);
      expect(pages).toHaveLength(Math.ceil(whole.length / 2));
      expect(pages.flatMap(({ items }) => items)).toEqual(whole);
    }
  });

  test.each([
    ['accounts?limit=1001', 'limit'],
    ['gaps?limit=0', 'limit'],
    ['quarantine?after=nonsense', 'after'],
    ['balances', 'accountId'],
    ['accounts/a%00b/entries', 'accountId'],
    ['accounts/a/balance?minsequence=1', 'minsequence'],
    ['accounts/a/balance?minSequence=1&waitMs=30001', 'waitMs'],
  ])('%s is a 400 that names %s', async (path, field) => {
    expect((await problem(api.request(`/v1/${path}`), 400, 'invalid_request')).errors).toMatchObject([
      { field },
    ]);
  });

  test('an unknown route and a malformed URL get problem documents too', async () => {
    await problem(api.request('/v1/nothing'), 404, 'not_found');
    await problem(api.request('/v1/accounts/100%/balance'), 400, 'invalid_request');
  });
});

test('every route in the OpenAPI document admits exactly the keys that it should', async () => {
  const secrets = { ...SECRETS, unknown: 'a-secret-that-no-key-has-at-all', none: undefined };
  const admitted: Record<string, string> = {};
  for (const [path, operations] of Object.entries<object>((await api.get('/openapi.json')).paths)) {
    for (const [method, { security }] of Object.entries(operations)) {
      const roles: string[] = [];
      for (const [role, secret] of Object.entries(secrets)) {
        const headers: Record<string, string> = secret ? { authorization: `Bearer ${secret}` } : {};
        const request = api.request(path.replace(/\{\w+\}/g, 'x'), { method, headers });
        if (![401, 403].includes((await request).status)) roles.push(role);
        else if (role in SECRETS) await problem(request, 403, 'forbidden');
        else await problem(request, 401, 'unauthorized');
      }
      expect(security === undefined).toBe(roles.includes('none'));
      admitted[`${method} ${path}`] = roles.join(' ');
    }
  }
  const [readers, anyone] = ['admin write read', Object.keys(secrets).join(' ')];
  const reads = [
    'accounts',
    'accounts/{accountId}/balance',
    'accounts/{accountId}/entries',
    'accounts/{accountId}/holds',
    'accounts/{accountId}/statement',
    'balances',
    'drift',
    'gaps',
    'holds',
    'accounts/{accountId}/parked',
    'quarantine/{id}',
    'key',
    'lanes',
    'repairs',
    'quarantine',
    'risk/decisions',
    'risk/users/{userId}/decisions',
    'status',
    'webhooks',
    'webhooks/{source}/deliveries',
  ];
  const repairs = [
    ...['accounts/{accountId}/gap/skip', 'accounts/{accountId}/parked/{sequence}/dismiss'],
    ...['quarantine/retry', 'quarantine/dismiss', 'quarantine/{id}/retry', 'quarantine/{id}/dismiss'],
  ];
  expect(admitted).toEqual({
    ...Object.fromEntries(reads.map((path) => [`get /v1/${path}`, readers])),
    'post /v1/events': 'admin write',
    'post /v1/webhooks/{source}/deliveries/{id}/replay': 'admin',
    'post /v1/risk/events': 'admin write',
    ...Object.fromEntries(repairs.map((path) => [`post /v1/${path}`, 'admin'])),
    'get /metrics': `${readers} metrics`,
    'get /health/live': anyone,
    'get /health/ready': anyone,
  });
});

test('/docs needs no key, and serves its own assets', async () => {
  const { text } = await api.request('/docs', { headers: {} });
  const assets = [...text.matchAll(/(?:src|href)=['"]([^'"]+)/g)].map(
    ([, link]) => new URL(link!, `${api.url}/docs`),
  );
  expect(assets.join()).toContain('swagger-ui-bundle.js');
  for (const { origin, pathname } of [...assets, new URL('/openapi.json', api.url)]) {
    const { status } = await api.request(pathname, { headers: {} });
    expect({ origin, pathname, status }).toEqual({ origin: api.url, pathname, status: 200 });
  }
});
