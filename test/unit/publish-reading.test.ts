import fc from 'fast-check';
import { checkFile } from '../../src/cli/publish/check.js';
import type { CsvOptions } from '../../src/cli/publish/options.js';
import { digestOf, Tally } from '../../src/cli/publish/tally.js';
import { formatMajor, knownCurrencies, parseMajor } from '../../src/kernel/currencies.js';

const currencies = knownCurrencies({ USDC: 6 });

/** The text comes in small pieces, so that every kind of value is cut in two somewhere. */
async function read(head: string, options: CsvOptions = {}) {
  async function* pieces() {
    const size = head.length > 10_000 ? 4096 : 7;
    for (let at = 0; at < head.length; at += size) yield head.slice(at, at + size);
  }
  const sources: string[] = [];
  const check = await checkFile({ head, pieces }, options, currencies, {
    keep: (_accountId, record) => sources.push(record.toString()),
    clear: () => sources.splice(0),
  });
  const faults = check.faults.map(({ line, message }) => `${line}: ${message}`);
  return { check, faults, sources, events: sources.map((source) => JSON.parse(source)) };
}

async function eventsOf(text: string, options?: CsvOptions) {
  const { faults, events } = await read(text, options);
  expect(faults).toEqual([]);
  return events;
}

const faultsOf = async (text: string, options?: CsvOptions) => (await read(text, options)).faults;
const matching = (...patterns: RegExp[]) => patterns.map((pattern) => expect.stringMatching(pattern));

describe('the shape of a table', () => {
  const HEADER = 'accountId,sequence,type,amount,currency,reference';
  const CLEAN = `${HEADER}\nA,1,credit,1234.50,BRL,Pay\nA,2,debit,0.05,BRL,Fee\n`;
  const EVENTS = [
    { accountId: 'A', sequence: 1, type: 'credit', amountMinor: '123450', currency: 'BRL', reference: 'Pay' },
    { accountId: 'A', sequence: 2, type: 'debit', amountMinor: '5', currency: 'BRL', reference: 'Fee' },
  ];

  test.each([
    ['nothing odd', CLEAN],
    ['semicolons and decimal commas', CLEAN.replaceAll(',', ';').replaceAll('.', ',')],
    ['tabs', CLEAN.replaceAll(',', '\t')],
    ['a sep line', `sep=|\n${CLEAN.replaceAll(',', '|')}`],
    ['a title', `Statement of "A", March\nCurrency,BRL\n,,,,,\n${CLEAN}`],
    ['blank rows', CLEAN.replaceAll('\n', '\n\n,,,,,\n  \n')],
    ['trailing separators', CLEAN.replaceAll('\n', ',\n')],
    ['trailing separators on the rows alone', CLEAN.replace(/(Pay|Fee)/g, '$1,')],
    ['quotes and spaces', CLEAN.replace(/[^,\n]+/g, ' "$&" ')],
    ['headers as words', CLEAN.replace(HEADER, 'Account ID,SEQUENCE,Type ,Amount,currency,Reference')],
    ['no last line end', CLEAN.trimEnd()],
    [
      'other spellings',
      CLEAN.replace('A,1,credit', '="A",01,CR').replace('debit,0.05,BRL', 'Debit,-0.05,brl'),
    ],
  ])('%s', async (_name, text) => expect(await eventsOf(text)).toEqual(EVENTS));

  test('flags map headers and give constants, and a sign or a column gives the type', async () => {
    const set = [
      ['accountId', 'A'],
      ['currency', 'BRL'],
    ] as const;
    const column = [
      ['sequence', 'Nº'],
      ['reference', 'histórico'],
      ['type', ''],
    ] as const;
    const signed = 'Nº;Histórico;Valor;Type\n1;Pay;1.234,50;PIX\n2;Fee;-0,05;TED\n';
    const options = { set, column: [...column, ['amount', 'Valor']] } as const;
    expect(await eventsOf(signed, options)).toEqual(EVENTS);
    expect((await read(signed, options)).check.notes).toEqual(['Columns not used: "Type".']);
    expect(await eventsOf(signed, { ...options, positive: 'debit' })).toMatchObject([
      { type: 'debit' },
      { type: 'credit' },
    ]);
    const paired = 'Nº;Histórico;Debit;Credit\n1;Pay;-;1234,50\n2;Fee;0,05;\n';
    expect(await eventsOf(paired, { set, column })).toEqual(EVENTS);
  });

  test('every field has a column, and metadata stays as it was written', async () => {
    const { sources, faults } = await read(
      'account_id,sequence,type,amount_minor,currency,hold_id,final,reverses,reverses_event_id,event_id,' +
        'occurred_at,force,expected_balance,metadata\n' +
        'A,None,credit,9223372036854775807,USDC,h,FALSE,3,r,e,1700000000,yes,-1.5,"{""n"": 12345678901234567890}"\n',
    );
    expect(faults).toEqual([]);
    expect(sources[0]).toContain('"metadata":{"n": 12345678901234567890}');
    expect(JSON.parse(sources[0]!)).toMatchObject({
      sequence: 'none',
      amountMinor: '9223372036854775807',
      holdId: 'h',
      final: false,
      reverses: 3,
      reversesEventId: 'r',
      eventId: 'e',
      occurredAt: '1700000000',
      force: true,
      expectedBalanceMinor: '-1500000',
    });
  });

  test.each([
    ['a row after a cell of two lines', 'A,3,credit,1,BRL,"a\nb"\nA,x,credit,1,BRL,', /^6: sequence must/],
    ['an unquoted decimal comma', 'A,3,credit,12,50,BRL,Pay', /^4: the row has 7 cells/],
    ['a row that is cut off', 'A,3,credit,12', /^4: the row has 4 cells/],
    [
      'a quote that is never closed',
      'A,3,credit,1,BRL,"a\nA,4,credit,1,BRL,b\n',
      /^4: a quote is not closed/,
    ],
    [
      'a quote that swallows a row',
      'A,3,credit,1,BRL,"a\nA,4,credit,1,BRL,"b\n',
      /^4: a quote is not closed/,
    ],
    ['a damaged id', '1.23457E+15,1,credit,1,BRL,', /^4: accountId .* damaged by a spreadsheet/],
    ['a negative credit', 'A,3,credit,-1,BRL,', /^4: amountMinor must/],
    ['a debit with the other sign', 'A,3,debit,-1,BRL,', /^4: .*negative debit, but line 3 has a positive/],
    ['an empty sequence', 'A,,credit,1,BRL,', /^4: sequence is required/],
    ['an unknown currency', 'A,3,credit,1,ABC,', /^4: .*EXTRA_CURRENCIES, not "ABC"/],
  ])('%s is a fault', async (_name, rows, fault) =>
    expect(await faultsOf(CLEAN + rows)).toEqual(matching(fault)),
  );

  test('what would pass for a valid row, and is not one, is a fault', async () => {
    const options = {
      set: [
        ['accountId', 'A'],
        ['currency', 'BRL'],
      ],
      idScope: 'March',
    } as const;
    expect(await faultsOf('amount,reference\n-12,50,\n', options)).toEqual(
      matching(/^2: the row has 3 cells/),
    );
    expect(await faultsOf('reference,amount\nPay,5\n', options)).toEqual(matching(/^2: .*--positive/));
    expect(await faultsOf('Pay,5\nreference,amount\nFee,-1\n', options)).toEqual(
      matching(/^1: .*above the header/),
    );
    expect(await faultsOf('amount,metadata\n-1,"{},""force"":true"\n', options)).toEqual(
      matching(/^2: metadata must/),
    );
    const totalled = 'reference,amount\nPay,5\nFee,-1\nTotal,4\n';
    expect(await faultsOf(totalled, options)).toEqual(matching(/^4: .*--skip-lines 4/));
    expect(await eventsOf(totalled, { ...options, skipLines: [4] })).toHaveLength(2);
    expect(await eventsOf(totalled, { ...options, keepLines: [4] })).toHaveLength(3);
    const balanced = 'amount,reference\n100,Opening balance\n-2,Fee\n98,Subtotal\n-1,Fee\n';
    expect(await faultsOf(balanced, options)).toEqual(matching(/^2: .*a balance/, /^4: .*a total/));
    const swallowed = 'amount,reference\n-5,"Joe\n-6,x\n-7,TV 32"\n';
    expect(await faultsOf(swallowed, options)).toEqual(matching(/^2: a quoted cell/));
  });

  test('faults past the fiftieth are only counted', async () => {
    const { check } = await read(CLEAN + 'A,0,credit,1,BRL,\n'.repeat(60));
    expect([check.faults.length, check.faultCount]).toEqual([50, 60]);
  });

  test.each<[string, CsvOptions, RegExp]>([
    ['', {}, /empty/],
    ['A,1,credit,100,BRL\n', {}, /no CSV header/],
    ['amount,Amount\n', {}, /two columns give amount[^]*--set accountId=VALUE[^]*--set currency=VALUE/],
    [CLEAN, { column: [['eventId', 'Doc']] }, /no column "Doc" for eventId/],
    [CLEAN, { set: [['currency', 'EUR']] }, /both a column and --set give currency/],
    [CLEAN, { set: [['eventId', 'x']] }, /all be one event/],
    [CLEAN, { set: [['colour', 'x']] }, /"colour" is not one of/],
    [CLEAN, { timezone: 'Mars/Olympus' }, /is not a zone/],
    ['{}', { timezone: 'UTC' }, /only CSV takes --timezone/],
  ])('%j with %j is refused as a whole', (text, options, message) =>
    expect(read(text, options)).rejects.toThrow(message),
  );
});

describe('amounts', () => {
  const table = (currency: string, amounts: string[]) =>
    `accountId;sequence;amount;currency\n${amounts.map((amount) => `A;1;${amount};${currency}\n`).join('')}`;
  const minor = async (currency: string, amounts: string[], options?: CsvOptions) =>
    (await eventsOf(table(currency, amounts), { positive: 'credit', ...options })).map(
      ({ type, amountMinor }) => (type === 'debit' ? '-' : '') + amountMinor,
    );

  test.each([
    ['BRL', '1.234.567,8', '123456780'],
    ['BRL', '1\u00a0234,50', '123450'],
    ['CHF', "1'234.50", '123450'],
    ['INR', '12,34,567.00', '123456700'],
    ['BRL', '-R$ 5,00', '-500'],
    ['BRL', 'R$ -5,00', '-500'],
    ['USD', '($1,234.50)', '-123450'],
    ['EUR', '5,00 €', '500'],
    ['EUR', '5.00- EUR', '-500'],
    ['EUR', '\u2212.5', '-50'],
    ['EUR', '+5.0000', '500'],
    ['JPY', '1,000,000', '1000000'],
    ['KWD', '0.125', '125'],
    ['BRL', '92233720368547758.07', '9223372036854775807'],
  ])('%s %s', async (currency, text, expected) => expect(await minor(currency, [text])).toEqual([expected]));

  test.each([
    [
      'BRL',
      '1.000',
      /^2: amount "1.000" is ambiguous: 1 with --decimal-mark point, 1000 with --decimal-mark comma$/,
    ],
    ['KWD', '1,234', /ambiguous/],
    ['JPY', '1,000', /ambiguous/],
    ['JPY', '10.5', /more decimals than the 0 of JPY/],
    ['BRL', '0.001', /more decimals than the 2 of BRL/],
    ['BRL', '1.23457E+15', /damaged by a spreadsheet/],
    ['BRL', '12,34.50', /not a number/],
    ['BRL', '1 2', /not a number/],
    ['BRL', '€5.00', /not a number/],
    ['BRL', '5.00 D', /not a number/],
    ['BRL', '-5-', /not a number/],
    ['BRL', '92233720368547758.08', /amountMinor must/],
  ])('%s %s is a fault', async (currency, text, fault) => {
    expect(await faultsOf(table(currency, [text]), { positive: 'credit' })).toEqual(matching(fault));
  });

  test('the flag, or any line of the file, settles the decimal mark', async () => {
    expect(await minor('BRL', ['1.000'], { decimalMark: 'point' })).toEqual(['100']);
    expect(await minor('BRL', ['1.000'], { decimalMark: 'comma' })).toEqual(['100000']);
    expect(await minor('BRL', ['7', '1.000', '2,50'])).toEqual(['700', '100000', '250']);
    expect(await minor('KWD', ['1.000', '0.250'])).toEqual(['1000', '250']);
    expect(await faultsOf(table('BRL', ['-2.50', '1.000']))).toEqual(matching(/^3: .*ambiguous/));
    expect(await faultsOf(table('BRL', ['-2.50', '2,50']))).toEqual(
      matching(/^3: .*but line 2 has a decimal point/),
    );
    expect(await faultsOf(table('BRL', ['2.50']), { decimalMark: 'comma' })).toEqual(
      matching(/--decimal-mark asks/),
    );
  });

  test('major units in a column of minor units are a fault', async () => {
    expect(await faultsOf('accountId,sequence,type,amountMinor,currency\nA,1,credit,100.00,BRL')).toEqual(
      matching(/no decimals/),
    );
  });

  test('parseMajor undoes formatMajor, and never rounds', () => {
    fc.assert(
      fc.property(fc.bigInt(), fc.integer({ min: 1, max: 18 }), (amount, decimals) => {
        const text = formatMajor(amount, decimals);
        expect([text, `${text}00`, `${text}01`].map((each) => parseMajor(each, decimals))).toEqual([
          amount,
          amount,
          undefined,
        ]);
      }),
      { seed: 1 },
    );
    expect(['', '1e3', '1.', ' 1', '1,0'].map((text) => parseMajor(text, 2))).toEqual(
      Array(5).fill(undefined),
    );
  });
});

describe('times', () => {
  const table = (...times: string[]) =>
    `accountId;sequence;type;occurredAt\n${times.map((time) => `A;1;skip;${time}\n`).join('')}`;
  const instants = async (options: CsvOptions, ...times: string[]) =>
    (await eventsOf(table(...times), options)).map(({ occurredAt }) =>
      new Date(occurredAt).toISOString().slice(0, 16),
    );
  const berlin = { timezone: 'Europe/Berlin' };

  test.each<[string, CsvOptions, string]>([
    ['2026-04-03T14:30:00+0530', {}, '2026-04-03T09:00'],
    ['2026/04/03 14:30 UTC', berlin, '2026-04-03T14:30'],
    ['3 Apr 2026 12:05 am', berlin, '2026-04-02T22:05'],
    ['April 3, 2026 2:30 PM', { timezone: 'UTC-3' }, '2026-04-03T17:30'],
    ['20260103', berlin, '2026-01-02T23:00'],
    ['04/04/2026', berlin, '2026-04-03T22:00'],
    ['03.04.26', { timezone: 'UTC', dateOrder: 'dmy' }, '2026-04-03T00:00'],
    ['03/04/2026', { timezone: 'UTC', dateOrder: 'mdy' }, '2026-03-04T00:00'],
    ['2026-10-25 03:30', berlin, '2026-10-25T02:30'],
    ['2026-10-25 02:30', { ...berlin, clockChange: 'earlier' }, '2026-10-25T00:30'],
    ['2026-10-25 02:30', { ...berlin, clockChange: 'later' }, '2026-10-25T01:30'],
    ['2026-03-29 02:30', { ...berlin, clockChange: 'later' }, '2026-03-29T01:30'],
    ['2017-10-15', { timezone: 'America/Sao_Paulo' }, '2017-10-15T03:00'],
  ])('%s with %j', async (text, options, expected) =>
    expect(await instants(options, text)).toEqual([expected]),
  );

  test.each<[string, CsvOptions, RegExp]>([
    ['03/04/2026', berlin, /^2: .*2026-04-03 with --date-order dmy, 2026-03-04 with --date-order mdy$/],
    ['31/01/26', berlin, /--date-order dmy, 2031-01-26 with --date-order ymd$/],
    ['2026-04-03 14:30', {}, /has no zone; give --timezone/],
    ['2026-04-03', {}, /has no time or zone; --timezone/],
    ['2026-10-25 02:30', berlin, /comes twice .*--clock-change/],
    ['2026-03-29 02:30', berlin, /is skipped .*--clock-change/],
    ['2026-02-30', berlin, /not a date/],
    ['2026-02-03 24:30', berlin, /not a date/],
    ['46115', berlin, /not a date/],
  ])('%s with %j is a fault', async (text, options, fault) =>
    expect(await faultsOf(table(text), options)).toEqual(matching(fault)),
  );

  test('any line of the file settles the order, and none may contradict it', async () => {
    const utc = { timezone: 'UTC' };
    expect(await instants(utc, '03/04/2026', '25/04/2026')).toEqual(['2026-04-03T00:00', '2026-04-25T00:00']);
    expect(await faultsOf(table('25/04/2026', '04/25/2026'), utc)).toEqual(
      matching(/^3: .*line 2 has the order dmy/),
    );
  });
});

describe('rows with neither sequence nor eventId', () => {
  const HEADER = 'accountId,occurredAt,amount,currency,reference\n';
  const [pay, coffee, rent] = [
    'A,2026-04-01,900,EUR,Pay\n',
    'A,2026-04-02,-3.50,EUR,Café\n',
    'A,2026-04-03,-500,EUR,Rent\n',
  ];
  const ids = async (text: string, options?: CsvOptions) =>
    (await eventsOf(text, { timezone: 'UTC', ...options })).map(({ eventId }) => eventId);

  test('equal rows are two payments, and exports that overlap agree', async () => {
    const first = await ids(HEADER + pay + coffee + coffee);
    expect(new Set(first).size).toBe(3);
    const resaved =
      'Reference;Currency;Amount;Occurred at;Account id;Note\nCafe\u0301;eur;-3,5;2 Apr 2026;A;x\n';
    expect(await ids(resaved)).toEqual([first[1]]);
    expect((await ids(HEADER + coffee + coffee + rent)).slice(0, 2)).toEqual(first.slice(1));
    expect(await ids(HEADER + coffee, { idScope: 'card 2' })).not.toEqual([first[1]]);
  });

  test('the recipe for an id never changes', async () => {
    const digest = digestOf('["","A","debit","350","EUR",1775088000000,"Café",null,null,null]');
    expect(await ids(HEADER + coffee)).toEqual([`row:${digest.slice(0, 32)}:1`]);
  });

  test('with no date of their own they need a scope', async () => {
    const undated = 'accountId,amount,currency\nA,-1,EUR\n';
    expect(await faultsOf(undated)).toEqual(matching(/^2: .*--id-scope/));
    expect(await faultsOf(undated, { set: [['occurredAt', '1700000000']] })).toEqual(matching(/--id-scope/));
    expect(await ids(undated, { idScope: 'March' })).not.toEqual(await ids(undated, { idScope: 'April' }));
  });

  test('a repeated eventId and rows from newest to oldest are pointed out', async () => {
    const { check } = await read(HEADER + rent + coffee + coffee, {
      timezone: 'UTC',
      column: [['eventId', 'reference']],
    });
    expect(check.notes).toEqual(matching(/newest to oldest/, /repeated in 1 row, first on line 4/));
  });

  test('the tally keeps its counts as it grows', () => {
    const tally = new Tally();
    const digests = Array.from({ length: 5000 }, (_, index) => digestOf(String(index)));
    for (const round of [1, 2])
      expect(new Set(digests.map((digest) => tally.add(digest)))).toEqual(new Set([round]));
  });
});

describe('JSON', () => {
  const first =
    '{"accountId":12345678901234567890,"sequence":1,"type":"credit","amountMinor":9007199254740993,"currency":"BRL"}';
  const second = '{\n"accountId":"}],\\"\\\\","sequence":1,"type":"skip","metadata":{"a":[1.0,{}]}\n}';
  const flat = second.replaceAll('\n', '');

  test.each([
    ['lines', `${first}\n\n\ufeff${flat}`, flat],
    ['an array', ` [${first},\n${second}]\n`, second],
    ['indented objects', `${first.replace('{', '{\n')}\n${second}`, second],
  ])('%s keep their text', async (_name, text, last) => {
    const { faults, sources } = await read(text);
    expect(faults).toEqual([]);
    expect([sources[0]!.replace('\n', ''), ...sources.slice(1)]).toEqual([first, last]);
  });

  test.each([
    [
      'broken lines',
      `{"accountId":"A\n${first}\nnull\n{"a":\n${first}`,
      [/^1: .*not JSON/, /^3: .*not a JSON object/, /^4: .*not JSON/],
    ],
    ['an invalid element', `[\n${second},\n{"accountId":"A","type":"skip"}]`, [/^5: sequence is required/]],
    ['an array that is cut off', `[${first},\n`, [/^2: the file ends before/]],
    ['a record past the limit', `[{"a":"${'x'.repeat(70_000)}"},${first}]`, [/^1: .*65536 bytes/]],
  ])('%s', async (_name, text, faults) => expect(await faultsOf(text)).toEqual(matching(...faults)));
});
