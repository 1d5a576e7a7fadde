import fc from 'fast-check';
import { arrayOf, BinaryRows } from '../../src/platform/postgres/binary-rows.js';
import { sharedServers } from '../support/servers.js';
import { sql } from '../support/test-ledger.js';

const seeded = { seed: 20270103, numRuns: 2000 };
const echo = async (expression: string, value: Buffer) =>
  (await sql(sharedServers().databaseUrl, `SELECT ${expression} AS echo`, [value]))[0].echo;

test('PostgreSQL reads back every count and text as it was written', async () => {
  const counts = [0, 2 ** 31, 2 ** 32, Number.MAX_SAFE_INTEGER, ...fc.sample(fc.maxSafeInteger(), seeded)];
  const texts = [null, '', ...fc.sample(fc.string({ unit: 'grapheme' }), seeded)];

  expect(
    await echo(
      '$1::bigint[]',
      arrayOf('count', counts, (count) => count),
    ),
  ).toEqual(counts.map(String));
  expect(
    await echo(
      '$1::text[]',
      arrayOf('text', texts, (text) => text),
    ),
  ).toEqual(texts);
});

test('and every whole number of any size', async () => {
  const numbers = [0n, 9_999n, 10_000n, -(10n ** 20n), ...fc.sample(fc.bigInt(), seeded)];
  expect(
    await echo(
      '$1::numeric[]::text[]',
      arrayOf('numeric', numbers, (number) => number),
    ),
  ).toEqual(numbers.map(String));
});

test('and every time from the year 1 to the year 9999', async () => {
  const dates = fc.date({ min: new Date('0001-01-01'), max: new Date('9999-12-31'), noInvalidDate: true });
  const times = fc.sample(dates, seeded).map((date) => date.getTime());
  const out = new BinaryRows();
  const timestamptz = 1184;
  out.startArray(times.length, timestamptz);
  for (const ms of times) out.timestamp(ms);

  const asMs = 'ARRAY(SELECT (extract(epoch FROM unnest($1::timestamptz[])) * 1000)::bigint)';
  expect(await echo(asMs, out.take())).toEqual(times.map(String));
});
