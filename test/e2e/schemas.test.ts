import { execFileSync } from 'node:child_process';
import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Ajv } from 'ajv';
import addFormats from 'ajv-formats';
import fc from 'fast-check';
import { parse } from 'yaml';
import { knownCurrencies } from '../../src/kernel/currencies.js';
import { EVENT_TYPES } from '../../src/ledger/domain/account-event.js';
import { parseEvent } from '../../src/ledger/domain/parse-event.js';
import { createTopics, LOCAL_TOPIC_SHAPE } from '../../src/platform/kafka/topics.js';
import { parseRiskEvent } from '../../src/risk/domain/risk-event.js';
import { history, opening, strays } from '../support/arbitrary-events.js';
import cases from '../support/cases.json';
import { range } from '../support/events.js';
import { TestLedger } from '../support/test-ledger.js';
import { readTopic } from '../support/topic-reader.js';

const ajv = addFormats(new Ajv({ strictTypes: false, strictRequired: false }));
const textOf = (file: string) => readFileSync(join('schemas', file), 'utf8');
const schemaOf = (name: string) => JSON.parse(textOf(`${name}.schema.json`));

/** The published schemas leave room for new fields. This one admits only those that it names. */
function exactSchemaOf(name: string) {
  return JSON.parse(textOf(`${name}.schema.json`), (_, node) => {
    if (node?.properties && !node.additionalProperties) return { ...node, additionalProperties: false };
    return node;
  });
}

const around = (n: bigint) => [n - 1n, n, n + 1n].map(String);
/** Values at and past the edge of each kind of field. */
const VALUES = [
  ...[undefined, null, true, false, [], [1], {}, { a: 1 }],
  ...[-1, 0, 1, 1.5, 2 ** 53 - 1, 2 ** 53, 253402300799999, 253402300800000],
  ...[0n, 2n ** 53n, 2n ** 63n, -(2n ** 63n), 253402300799999n].flatMap(around),
  ...[
    '',
    '-0',
    '007',
    '1.5',
    '1e3',
    ' 1',
    '1\n',
    '0x10',
    'none',
    'NONE',
    'usd',
    'U$D',
    'x',
    'DeBit',
    'transfer',
  ],
  ...[
    'a\0',
    'a\x7f',
    'a\x9f',
    'é'.repeat(17),
    '😀'.repeat(128),
    '😀'.repeat(129),
    '😀'.repeat(512),
    'a'.repeat(513),
  ],
  ...[
    '2027-01-02T07:00:00-03:00',
    '2027-01-02t10:00:00.123456z',
    '2027-01-02 10:00:00Z',
    '2016-12-31T23:59:60Z',
  ],
  ...['2027-01-02', '2027-01-02T10:00:00', '2027-01-02T10:00:00+0300', '2027-02-30T10:00:00Z'],
];

function variations(valid: object, fields: string[]) {
  return fields.flatMap((field) => VALUES.map((value) => ({ ...valid, [field]: value })));
}

function expectAgreement(name: string, parser: (record: Buffer) => object, samples: unknown[]) {
  const validate = ajv.compile(schemaOf(name));
  const verdicts = samples.map((sample) => {
    const json = JSON.stringify(sample);
    return { json, schema: validate(JSON.parse(json)), parser: !('faults' in parser(Buffer.from(json))) };
  });
  expect(verdicts.filter(({ schema, parser }) => schema !== parser).slice(0, 10)).toEqual([]);
  expect(new Set(verdicts.map(({ parser }) => parser))).toEqual(new Set([true, false]));
}

describe('the account event schema agrees with the parser', () => {
  // Which codes are known is a setting, so every well-formed one among the samples is made known.
  const codes = [...VALUES, ...cases.flatMap(({ records }) => records.map((record: any) => record?.currency))]
    .filter((code) => typeof code === 'string' && /^\w{2,16}$/.test(code))
    .map((code) => [code, 2]);
  const currencies = knownCurrencies(Object.fromEntries(codes));
  const agreesOn = (samples: unknown[]) =>
    expectAgreement('account-event', (record) => parseEvent(record, currencies), samples);
  const full = {
    ...schemaOf('account-event').examples[0],
    ...{ holdId: 'h', final: false, reverses: 1, reversesEventId: 'r', force: true, eventId: 'e' },
    ...{ expectedBalanceMinor: -5, occurredAt: 1700000000, reference: 'r', metadata: {} },
  };

  test('on the worked examples and on random histories', () => {
    const worked = cases
      .flatMap(({ records }): any[] => records)
      .filter((one) => !one?.$text && !one?.$base64);
    const random = fc.sample(fc.tuple(history('A'), strays('A'), opening('A', fc.nat(3))), {
      seed: 8,
      numRuns: 20,
    });
    agreesOn([...worked, ...random.flat(2)]);
  });

  test.each(EVENT_TYPES)('on each field of a %s', (type) => {
    const forms = [{}, { sequence: 'none' }, { reverses: undefined }, { reversesEventId: null }];
    agreesOn(forms.flatMap((form) => variations({ ...full, type, ...form }, Object.keys(full))));
  });

  test('on strings of digits near the limits', () => {
    const steps = range(0, 18).flatMap((power) => [10n ** BigInt(power), -(10n ** BigInt(power))]);
    const digits = [2n ** 53n, 2n ** 63n, -(2n ** 63n)].flatMap((end) =>
      steps.map((step) => String(end + step)),
    );
    const fields = ['sequence', 'amountMinor', 'expectedBalanceMinor'];
    agreesOn(fields.flatMap((field) => digits.map((text) => ({ ...full, [field]: text }))));
  });
});

test('the risk event schema agrees with the parser', () => {
  const fields = ['userId', 'type', 'timestamp', 'eventId', 'amountMinor', 'currency', 'country'];
  const samples = [...VALUES.slice(1), ...variations(schemaOf('risk-event').examples[0], fields)];
  expectAgreement('risk-event', (record) => parseRiskEvent(record, 0), samples);
});

test('the published schemas are those that schemas/generate.js writes', () => {
  const folder = mkdtempSync(join(tmpdir(), 'schemas-'));
  const contentsOf = (path: string) =>
    readdirSync(path)
      .filter((file) => file.endsWith('.schema.json'))
      .map((file) => [file, readFileSync(join(path, file), 'utf8')]);
  try {
    execFileSync(process.execPath, ['schemas/generate.js', folder]);
    expect(contentsOf('schemas')).toEqual(contentsOf(folder));
  } finally {
    rmSync(folder, { recursive: true });
  }
});

describe('the AsyncAPI document', () => {
  const document = parse(textOf('asyncapi.yaml'));

  test('has a channel for each topic, at its default address', () => {
    const script = `import { Settings } from './dist/platform/config/settings.js';
      console.log(JSON.stringify(Object.entries(new Settings())));`;
    const printed = execFileSync(process.execPath, ['--input-type=module', '-e', script], {
      encoding: 'utf8',
    });
    const defaults = JSON.parse(printed).filter(([name]: [string]) => name.endsWith('_TOPIC'));
    const addresses = Object.values<any>(document.channels).map((one) => [one['x-setting'], one.address]);

    expect(Object.fromEntries(addresses)).toStrictEqual(Object.fromEntries(defaults));
  });

  test('refers to each channel and each schema, and to nothing else', () => {
    const references = new Set<string>();
    JSON.stringify(document, (key, value) => (key === '$ref' ? references.add(value) : value));
    const channels = Object.keys(document.channels).map((name) => `#/channels/${name}`);
    const files = readdirSync('schemas').filter((file) => file.endsWith('.schema.json'));

    expect(references).toEqual(new Set([...channels, ...files.map((file) => `./${file}`)]));
  });
});

describe('a running service', () => {
  let ledger: TestLedger;
  const topic = (name: string) => `${ledger.name}.${name}`;

  beforeAll(async () => {
    ledger = await TestLedger.create({ partitions: 1 });
    await createTopics(ledger.admin, ['entries', 'risk', 'decisions'].map(topic), {
      ...LOCAL_TOPIC_SHAPE,
      partitions: 1,
    });
    await ledger.start({
      ROLES: 'api,ledger,risk',
      ENTRIES_TOPIC: topic('entries'),
      RISK_EVENTS_TOPIC: topic('risk'),
      RISK_DECISIONS_TOPIC: topic('decisions'),
      RISK_GROUP_ID: topic('risk'),
      RISK_GRACE_MS: '0',
    });
  });
  afterAll(() => ledger.close());

  async function announced(name: string, count: number) {
    const reader = await readTopic(ledger.kafka, topic(name));
    return (await reader.distinct(count).finally(reader.close)).map(({ value }) => value);
  }

  function expectExactly(name: string, values: object[]) {
    const schema = exactSchemaOf(name);
    const validate = ajv.compile(schema);
    expect(values.flatMap((value) => (validate(value) ? [] : [{ value, errors: validate.errors }]))).toEqual(
      [],
    );
    expect(schema.required).toEqual(Object.keys(schema.properties));
  }

  test('announces entries of every type with the fields of their schema, and no others', async () => {
    const events = [
      { accountId: 'A', sequence: 0, type: 'open', amountMinor: -5, currency: 'BRL' },
      ...fc.sample(history('A'), { seed: 8, numRuns: 10 }).sort((a, b) => b.length - a.length)[0]!,
      { accountId: 'B', sequence: 'none', eventId: 1, type: 'freeze', reference: 'r', metadata: { a: [1] } },
    ];
    await ledger.publish(events);

    const entries = await announced('entries', events.length);

    expectExactly('entry', entries);
    expect(new Set(entries.map(({ type }) => type))).toEqual(new Set(EVENT_TYPES));
    expect(new Set(entries.map(({ outcome }) => outcome))).toEqual(new Set(['posted', 'declined']));
  });

  test('announces decisions of every kind with the fields of their schema, and no others', async () => {
    const payment = { userId: 'known', type: 'payment', amountMinor: 900_000, currency: 'USD' };
    const events = [
      { userId: 'stranger', type: 'payment', eventId: 'e' },
      ...['BR', 'PT', 'US'].map((country) => ({ userId: 'known', type: 'login', country })),
      ...range(1, 21).map(() => payment),
    ];
    expect((await ledger.instances[0]!.post('/v1/risk/events', events)).status).toBe(202);

    const decisions = await announced('decisions', events.length);

    expectExactly('risk-decision', decisions);
    expect(new Set(decisions.map(({ decision }) => decision))).toEqual(new Set(['allow', 'review', 'block']));
  });

  test('answers 405 to a method that its OpenAPI document does not list', async () => {
    const api = ledger.instances[0]!;
    for (const [path, operations] of Object.entries<object>((await api.get('/openapi.json')).paths)) {
      const { status, headers, body } = await api.request(`${path.replace(/\{\w+\}/g, '1')}?a=b`, {
        method: 'PUT',
      });
      const allowed = headers
        .get('allow')
        ?.toLowerCase()
        .split(', ')
        .filter((method) => method !== 'head');

      expect([path, status, body.code, allowed]).toEqual([
        path,
        405,
        'method_not_allowed',
        Object.keys(operations),
      ]);
    }
  });
});
