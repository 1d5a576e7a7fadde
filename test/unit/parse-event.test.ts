import fc from 'fast-check';
import { formatMajor, knownCurrencies } from '../../src/kernel/currencies.js';
import { describeFaults } from '../../src/kernel/json-fields.js';
import { childSources } from '../../src/kernel/json-source.js';
import { formatTime } from '../../src/kernel/time.js';
import { isInvalid, parseEvent } from '../../src/ledger/domain/parse-event.js';

const currencies = knownCurrencies({ USDC: 6 });
const parse = (record: string | Uint8Array | null): any =>
  parseEvent(typeof record === 'string' ? Buffer.from(record) : record, currencies);

/** A valid event, with some members replaced by exact JSON text. */
function event(members: Record<string, string>) {
  const all = {
    accountId: '"A"',
    sequence: '1',
    type: '"credit"',
    amountMinor: '5',
    currency: '"BRL"',
    ...members,
  };
  return `{${Object.entries(all).map(([name, source]) => `"${name}": ${source}`)}}`;
}

const nested = (levels: number) => '{"a":'.repeat(levels) + '1' + '}'.repeat(levels);

test.each([
  ['accountId', '9007199254740993', '9007199254740993'],
  ['accountId', '123456789012345678901234567890', '123456789012345678901234567890'],
  ['accountId', `"${'😀'.repeat(128)}"`, '😀'.repeat(128)],
  ['sequence', '"007"', 7],
  ['sequence', '9007199254740991', 9007199254740991],
  ['type', '"DeBit"', 'debit'],
  ['amountMinor', '0', 0n],
  ['amountMinor', '9223372036854775807', 9223372036854775807n],
  ['currency', '"usdc"', 'USDC'],
  ['eventId', 'null', null],
  ['metadata', '{ "b":1.10, "1":[9007199254740993, "}"] }', '{ "b":1.10, "1":[9007199254740993, "}"] }'],
  ['metadata', nested(16), nested(16)],
])('%s %s is read exactly', (field, source, expected) => {
  expect(parse(event({ [field]: source }))[field]).toEqual(expected);
});

test.each([
  ['"2027-01-02T07:00:00-03:00"', '2027-01-02T10:00:00.000Z'],
  ['"2027-01-02t10:00:00.123456789z"', '2027-01-02T10:00:00.123Z'],
  ['"2027-01-02 10:00:00+00:00"', '2027-01-02T10:00:00.000Z'],
  ['"2028-02-29T00:00:00Z"', '2028-02-29T00:00:00.000Z'],
  ['"0001-01-01 00:00:00Z"', '0001-01-01T00:00:00.000Z'],
  ['"2016-12-31T23:59:60Z"', '2016-12-31T23:59:59.000Z'],
  ['1700000000', '2023-11-14T22:13:20.000Z'],
  ['1700000000.25', '2023-11-14T22:13:20.250Z'],
  ['"1700000000001"', '2023-11-14T22:13:20.001Z'],
])('occurredAt %s is %s', (occurredAt, expected) => {
  expect(new Date(parse(event({ occurredAt })).occurredAtMs).toISOString()).toBe(expected);
});

test.each([
  ['accountId', ['null', '""', `"${'a'.repeat(129)}"`, '"a\\nb"', '"\\ud800"', '1.5', '1.0', 'true', '{}']],
  ['sequence', ['null', '0', '-1', '1.5', '9007199254740992', '"1e3"', '" 1"', '[1]']],
  ['type', ['null', '"transfer"', '1']],
  [
    'amountMinor',
    [
      'null',
      '-1',
      '10.5',
      '10.0',
      '1e2',
      '5.0000000000000000001',
      '1e999',
      '9223372036854775808',
      '"0x10"',
      '""',
    ],
  ],
  ['currency', ['null', '"REAL"', '986']],
  ['force', ['"true"', '1']],
  [
    'occurredAt',
    [
      '"2027-01-02T10:00:00"',
      '"2027-02-30T10:00:00Z"',
      '"2027-01-02"',
      '-1',
      '1e18',
      '"0000-01-01T00:00:00Z"',
      '"2027-13-01 00:00:00Z"',
    ],
  ],
  ['reference', ['7', `"${'a'.repeat(513)}"`, '"a\\u0000"', '"\\udc00"']],
  [
    'metadata',
    ['[]', '"a"', nested(17), `{"a":"${'é'.repeat(4096)}"}`, '{"\\u0000":1}', '{"a":["\\ud800"]}'],
  ],
])('a bad %s is refused by name', (field, sources) => {
  const faultyFields = sources.map((source) =>
    parse(event({ [field]: source })).faults?.map((fault: any) => fault.field),
  );

  expect(faultyFields).toEqual(sources.map(() => [field]));
});

test.each([
  [null, 'has no value'],
  ['', 'is empty'],
  [Buffer.from([0xff, 0xfe]), 'is not UTF-8'],
  ['{"accountId":', 'is not JSON'],
  ['[]', 'is not a JSON object'],
  [event({ padding: `"${'a'.repeat(65536)}"` }), 'the limit is 65536'],
])('an unreadable record says why (%#)', (record, cause) => {
  expect(describeFaults(parse(record).faults)).toContain(cause);
});

test('an array with a string of millions of escapes is split', () => {
  expect(childSources(`["${'\\n'.repeat(4e6)}", 1]`)).toHaveLength(2);
});

test('every fault is listed, with the account if it can be read', () => {
  expect(parse('{"accountId":"A","sequence":"none","type":"debit"}')).toMatchObject({
    accountId: 'A',
    faults: [{ field: 'eventId' }, { field: 'amountMinor' }, { field: 'currency' }],
  });
});

test('unknown fields, however deep, and a byte-order mark are ignored', () => {
  const deep = '['.repeat(30_000) + ']'.repeat(30_000);

  expect(parse(`\ufeff${event({ deep, rate: '1.5' })}`)).toEqual(parse(event({})));
});

test.each([
  [30000n, 2, '300.00'],
  [-5n, 3, '-0.005'],
  [7n, 0, '7'],
  [-(2n ** 63n), 2, '-92233720368547758.08'],
])('%s minor units with %s decimals are %s', (amount, decimals, expected) => {
  expect(formatMajor(amount, decimals)).toBe(expected);
});

describe('for any input', () => {
  const seeded = { seed: 20270102, numRuns: 3000 };
  const anyText = fc.string({
    unit: fc.oneof(fc.constantFrom(...'"\\{}[],:\0 1.e'), fc.nat(0xffff).map(String.fromCharCode)),
  });
  const anyJson = fc.oneof(
    fc.json({ stringUnit: 'binary' }),
    anyText.map((text) => JSON.stringify(text)),
    fc.bigInt().map(String),
  );
  const fields = [
    'accountId',
    'sequence',
    'type',
    'amountMinor',
    'currency',
    'force',
    'eventId',
    'occurredAt',
    'reference',
    'metadata',
  ];
  const mutated = fc
    .dictionary(fc.constantFrom(...fields), anyJson, { maxKeys: 2 })
    .map((members) => Buffer.from(event(members)));
  const corrupted = fc
    .tuple(mutated, fc.nat(), fc.nat(255))
    .map(([bytes, at, byte]) => Uint8Array.from(bytes).with(at % bytes.length, byte));
  const isStorable = (text: string | null) => text === null || (text.isWellFormed() && !text.includes('\0'));

  test('the parser does not throw, and gives only what PostgreSQL can store', () => {
    fc.assert(
      fc.property(fc.oneof(mutated, corrupted, fc.uint8Array()), (record) => {
        const parsed = parseEvent(record, currencies);
        if (isInvalid(parsed))
          return isStorable(parsed.accountId) && isStorable(describeFaults(parsed.faults));
        const { accountId, eventId, reference, metadata, amountMinor, occurredAtMs } = parsed;
        return (
          [accountId, eventId, reference, metadata].every(isStorable) &&
          BigInt.asUintN(63, amountMinor ?? 0n) === (amountMinor ?? 0n) &&
          /^\d{4}-/.test(new Date(occurredAtMs ?? 0).toISOString())
        );
      }),
      seeded,
    );
  });

  test('an amount is exact or refused, never rounded', () => {
    const magnitudes = fc
      .tuple(fc.bigInt(0n, 2n ** 66n), fc.bigInt(0n, 66n))
      .map(([bits, shift]) => bits >> shift);
    fc.assert(
      fc.property(
        magnitudes,
        fc.constantFrom('', '', '.0', '.0000000000000000001', 'e0'),
        anyJson,
        (amount, tail, noise) => {
          const { amountMinor } = parse(event({ amountMinor: `${amount}${tail}`, noise }));
          expect(amountMinor).toBe(tail === '' && amount < 2n ** 63n ? amount : undefined);
        },
      ),
      seeded,
    );
  });

  test('a time means what Date says it does, in any zone', () => {
    const dates = fc.date({ min: new Date('0001-01-02'), max: new Date('9999-12-30'), noInvalidDate: true });
    fc.assert(
      fc.property(
        dates,
        fc.constantFrom('Z', '+00:00', '-03:00', '+05:45'),
        fc.constantFrom(19, 21, 22, 23),
        (date, zone, length) => {
          const time = date.toISOString().slice(0, length) + zone;
          expect(parse(event({ occurredAt: `"${time}"` })).occurredAtMs).toBe(Date.parse(time));
        },
      ),
      seeded,
    );
  });

  test('an array splits into the exact sources of its elements', () => {
    fc.assert(
      fc.property(fc.array(anyJson), (sources) => {
        expect(childSources(`[ ${sources.join(' ,\n')} ]`)).toEqual(sources);
      }),
      { ...seeded, numRuns: 500 },
    );
  });
});

test('a time is written as toISOString writes it', () => {
  const dates = fc.date({ min: new Date('0001-01-01'), max: new Date('9999-12-31'), noInvalidDate: true });
  fc.assert(
    fc.property(dates, (date) => formatTime(date.getTime()) === date.toISOString()),
    { seed: 20270104, numRuns: 1000 },
  );
});
