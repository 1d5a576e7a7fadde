import { hash } from 'node:crypto';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { describeFaults } from '../../src/kernel/json-fields.js';
import { isInvalid, parseEvent } from '../../src/ledger/domain/parse-event.js';
import { readSourcesFile } from '../../src/webhooks/adapters/yaml/sources-file.js';
import { ReceiveDelivery } from '../../src/webhooks/application/receive-delivery.js';
import { mapDelivery } from '../../src/webhooks/domain/map-delivery.js';

const currencies = new Map(Object.entries({ USD: 2, CLP: 0, CVE: 2 }));
const ledger = {
  currencies,
  faultIn(json: string) {
    const event = parseEvent(Buffer.from(json), currencies);
    return isInvalid(event) ? describeFaults(event.faults) : null;
  },
};
const folder = mkdtempSync(join(tmpdir(), 'sources-'));
afterAll(() => rmSync(folder, { recursive: true }));

const FILE = `sources:
  acme:
    scheme: token
    secretsEnv: ACME
    correlationId: "{/id}"
    events:
      - when: { /type: [paid, settled], /test: "null" }
        type: credit
        accountId: "acme:{/customer|/payer}"
        eventId: "{/id}"
        amountMinor: "{/amount}"
        currency: "{/currency}"
        reference: "{/note}"
        metadata: "{/extra}"
`;
const LISTS = `sources:
  acme:
    scheme: token
    secretsEnv: ACME
    key: "{/data/batch}:{/data/items/*/id}"
    correlationId: "{/data/batch}:{/data/items/*/id}"
    events:
      - when: { /data/version: 2, /data/items/*/ok: true }
        type: debit
        accountId: shop
        eventId: "{/data/items/*/id}"
        amount: "{/data/items/*/value}"
        currency: USD
        metadata: { note: "{/note}" }
`;

function sourceIn(file: string) {
  writeFileSync(join(folder, 'sources.yaml'), file);
  return readSourcesFile(join(folder, 'sources.yaml'), ledger).get('acme')!;
}

function map(content: object | string, file = FILE) {
  const body = Buffer.from(typeof content === 'string' ? content : JSON.stringify(content));
  const reading = mapDelivery(
    { source: 'acme', key: 'k', receivedAtMs: 0, headers: {}, body },
    sourceIn(file),
    ledger,
  );
  return { ...reading, fields: reading.events.map(({ json }) => JSON.parse(json)) };
}

const PAID = { type: 'paid', id: 'p1', customer: 'c', amount: 500, currency: 'usd' };
const batchOf = (items: unknown, batch = 'b') => ({ data: { version: 2, batch, items } });
const okItems = (length: number) => Array.from({ length }, (_, id) => ({ id, ok: true, value: 1 }));
const failure = (cause: string) => ({ status: 'failed', cause: expect.stringContaining(cause), events: [] });

describe('mapping', () => {
  test('an event is unnumbered and forced, and its numbers are exact past 2^53', () => {
    const { fields, events, correlationIds } = map(`{"type":"settled","id":9007199254740993,"currency":"USD",
      "customer":18446744073709551617,"amount":9223372036854775807,"extra":{"n":9007199254740995}}`);
    expect(fields).toMatchObject([
      {
        accountId: 'acme:18446744073709551617',
        eventId: '9007199254740993',
        amountMinor: '9223372036854775807',
      },
    ]);
    expect(fields[0]).toMatchObject({
      sequence: 'none',
      force: true,
      occurredAt: expect.stringMatching(/^1970/),
    });
    expect(events[0]!.json).toContain('"metadata":{"n":9007199254740995}');
    expect(correlationIds).toEqual(['9007199254740993']);
  });

  const decimal = (value: string) =>
    map(JSON.stringify(PAID).replace('500', value), FILE.replace('amountMinor', 'amount'));

  test.each([
    ['19.99', '1999'],
    ['"0.29"', '29'],
    ['7', '700'],
    ['1.1', '110'],
    ['90071992547409.93', '9007199254740993'],
  ])('the decimal %s is %s minor units', (value, amountMinor) =>
    expect(decimal(value).fields).toMatchObject([{ amountMinor }]),
  );

  test.each(['1.005', '1e3', '-1', '"1,50"', 'true'])('the decimal %s is never guessed at', (value) => {
    expect(decimal(value)).toMatchObject(failure('amount'));
  });

  test("a sender's own minor units are converted, and never rounded", () => {
    const file = `${FILE}    decimals: { CLP: 2, cve: 0 }\n`;
    const inUnits = (amount: unknown, currency: string) => map({ ...PAID, amount, currency }, file);
    expect(inUnits(500, 'clp').fields).toMatchObject([{ amountMinor: '5' }]);
    expect(inUnits('500'.padStart(40, '0'), 'CLP').fields).toMatchObject([{ amountMinor: '5' }]);
    expect(inUnits(500, 'CVE').fields).toMatchObject([{ amountMinor: '50000' }]);
    expect(inUnits(550, 'CLP')).toMatchObject(failure('at most 0 places'));
  });

  test.each([undefined, null, ''])('a fallback stands in for %p', (customer) => {
    expect(map({ ...PAID, customer, payer: 'p' }).fields).toMatchObject([{ accountId: 'acme:p' }]);
  });

  test.each([{ ...PAID, type: 'other' }, { ...PAID, test: true }, { ...PAID, test: {} }, 'null', '[]'])(
    '%j matches no rule',
    (body) => expect(map(body)).toMatchObject({ status: 'stored', cause: null, events: [] }),
  );

  test.each([
    [{ customer: '' }, 'rule 1: accountId needs a text or a number at /customer or /payer'],
    [{ customer: '\ud800' }, 'accountId must'],
    [{ amount: 1.5 }, 'amountMinor must'],
    [{ currency: 'XYZ' }, 'currency must'],
    [{ note: '\0' }, 'reference must not contain NUL'],
  ])('%j fails with its cause and keeps its correlation id', (change, cause) => {
    expect(map({ ...PAID, ...change })).toMatchObject({ ...failure(cause), correlationIds: ['p1'] });
  });

  test('each matching item gives an event, and one faulty item stops them all', () => {
    const items = [
      { id: 1, ok: true, value: 1.5 },
      { id: 2, ok: false },
      { id: 3, ok: 'true', value: 2 },
    ];
    expect(map(batchOf(items), LISTS)).toMatchObject({
      correlationIds: ['b:1', 'b:2', 'b:3'],
      fields: [
        { eventId: '1', amountMinor: '150' },
        { eventId: '3', amountMinor: '200' },
      ],
    });
    expect(map(batchOf([...items, { id: 4, ok: true }]), LISTS)).toMatchObject(failure('amount needs'));
    expect(map(batchOf({}), LISTS)).toMatchObject(failure('no list at /data/items'));
    expect(map('{"data":', LISTS)).toMatchObject(failure('the body is not JSON'));
  });

  test('the events of one delivery are limited in number and size', () => {
    expect(map(batchOf(okItems(1000)), LISTS).events).toHaveLength(1000);
    expect(map(batchOf(okItems(1001)), LISTS)).toMatchObject(failure('more than 1000 events'));
    expect(map({ ...batchOf(okItems(1000)), note: 'n'.repeat(8000) }, LISTS)).toMatchObject(failure('2 MiB'));
  });
});

describe('a long text beside a long list', () => {
  const body = JSON.stringify(batchOf(Array(25_000).fill({ id: 1 }), 'b'.repeat(250_000)));

  test('is not read again for each item', () => {
    const start = process.cpuUsage();
    expect(map(body, LISTS)).toMatchObject({ status: 'stored', correlationIds: [] });
    expect(process.cpuUsage(start).user / 1e6).toBeLessThan(5);
  });

  test('is keyed by its digest, since the composed key would have gigabytes', async () => {
    const digestOf = (content: string | Uint8Array) => hash('sha256', content);
    const sender = { verify: () => ({ key: null }), key: sourceIn(LISTS).key, keptHeaders: [] };
    const keys: string[] = [];
    const log = { append: async (key: string) => keys.push(key) };
    const receiver = new ReceiveDelivery(new Map([['acme', sender]]), log, null, digestOf);
    for (const text of [body, JSON.stringify(batchOf(okItems(2)))])
      await receiver.receive('acme', { headers: {}, body: Buffer.from(text) }, 0);
    expect(keys).toEqual([`acme:sha256:${digestOf(body)}`, 'acme:b:0,b:1']);
  });
});

test.each([
  ['secretsEnv: ACME', 'scheme: token', 'line 4: the file is not YAML'],
  ['acme:\n', 'ac me:\n', 'line 2: ac me must be a name'],
  ['    secretsEnv: ACME\n', '', 'line 2: acme needs secretsEnv'],
  ['token', 'none', 'line 3: scheme must be one of'],
  ['token', 'hmac', 'line 2: acme needs header'],
  ['token', 'adyen', 'line 7: /type rests on /type, which adyen does not sign'],
  ['ACME', 'whsec_abc', 'line 4: secretsEnv must be the name of a variable'],
  ['ACME', 'DFB1EB54'.repeat(8), 'line 4: secretsEnv must be the name of a variable'],
  ['"{/id}"', '"{header:asaas-access-token}"', 'line 5: correlationId would store the header'],
  ['type: credit', 'type: credited', 'line 7: item 1 of events can never give a valid event'],
  ['eventId: "{/id}"', 'eventId: fixed', 'line 10: eventId needs an eventId'],
  ['amountMinor', 'amountMinr', 'line 11: amountMinr is not one of'],
  ['"{/amount}"', '{/amount}', 'line 11: amountMinor must be text; put quotes'],
  ['{/amount}', '{amount}', 'line 11: amountMinor has {amount}'],
  ['{/amount}', '{header:amount}', 'line 11: amountMinor cannot come from a header'],
  ['{/amount}', '{/items/*/amount}', 'line 10: eventId must have a pointer with *'],
])('a file with %j changed to %j is refused with its line', (sound, faulty, message) => {
  expect(() => sourceIn(FILE.replace(sound, faulty))).toThrow(message);
});
