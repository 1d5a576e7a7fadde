import { createInterface } from 'node:readline';
import type { Variables } from '../../test/support/cli.js';
import { Instance } from '../../test/support/instance.js';
import { HttpClient } from '../load/http-client.js';
import type { BalanceBody } from '../load/ledger-requests.js';
import { formatCount } from '../report/format.js';
import type { Measurement } from '../report/report.js';
import { median } from '../report/statistics.js';
import { publish } from '../rig/backlog.js';
import { PeakMemory } from '../rig/peak-memory.js';
import { Product } from '../rig/product.js';
import type { Rig } from '../rig/rig.js';
import { DatedAccount, timeOf } from '../workload/dated-account.js';
import { Fold } from '../workload/fold.js';
import { Random } from '../workload/random.js';
import { type Comparison, inTurns } from './comparison.js';
import { withinMemory } from './drain.js';

const SHORT_HISTORY = 1_000;
const STATEMENT_LIMIT_MB = 256;
/** The header, and the opening and closing balances. */
const FRAMING_ROWS = 3;

export const history: Comparison = {
  name: 'history',
  summary: 'a past balance of a long account, against that of a short one; peak memory for its statement',
  async *run(rig) {
    const { events, seed } = rig.sizes;
    const long = new DatedAccount('long', events, seed);
    const short = new DatedAccount('short', SHORT_HISTORY, seed);
    const expected = new Fold();
    await using topic = await rig.createTopic();
    await using database = await rig.createDatabase();
    for (const account of [long, short]) await publish(rig, topic, expected.passing(account.events()));
    {
      await using product = await Product.start(rig, topic, database);
      await product.caughtUp();
      await product.hasBuiltCheckpoints();
      expected.assertMatches(await database.ledger());
      yield await comparePastBalances(rig, product, long, short);
    }

    const variables = { ...rig.variables({ topic, database }), ROLES: 'api' };
    const { peaks } = await inTurns(rig, { peaks: () => peakWhileStreaming(rig, variables, long) });
    const work = `peak memory, CSV statement of ${formatCount(events)} lines`;
    yield withinMemory(
      work,
      peaks.map((peakMegabytes) => ({ peakMegabytes })),
      STATEMENT_LIMIT_MB,
    );
  },
};

async function comparePastBalances(
  rig: Rig,
  product: Product,
  long: DatedAccount,
  short: DatedAccount,
): Promise<Measurement> {
  await using client = new HttpClient(product.url);
  const random = new Random(rig.sizes.seed);
  // One request at a time gives a steady median in a fraction of the usual time.
  const time = (account: DatedAccount, seconds: number) =>
    timePastBalances(client, account, random, seconds / 3);
  for (const account of [long, short]) await time(account, rig.sizes.warmUpSeconds);
  const runs = await inTurns(rig, {
    long: () => time(long, rig.sizes.seconds),
    short: () => time(short, rig.sizes.seconds),
  });
  return {
    work: `balance at a past time, ${formatCount(long.entries)} entries`,
    unit: 'ms',
    productRuns: runs.long,
    referenceName: `${formatCount(short.entries)} entries`,
    referenceRuns: runs.short,
    target: { atMost: 10 },
  };
}

/** The median, at times picked at random. Every answer is checked. */
async function timePastBalances(
  client: HttpClient,
  account: DatedAccount,
  random: Random,
  seconds: number,
): Promise<number> {
  const latenciesMs: number[] = [];
  const endMs = performance.now() + seconds * 1000;
  do {
    const minute = random.below(account.entries);
    const path = `/v1/accounts/${account.accountId}/balance?at=${timeOf(minute)}`;
    const startMs = performance.now();
    const { balanceMinor } = await client.get<BalanceBody>(path);
    latenciesMs.push(performance.now() - startMs);
    const expected = account.balanceAt(minute);
    if (balanceMinor !== String(expected)) throw new Error(`${path} gave ${balanceMinor}, not ${expected}.`);
  } while (performance.now() < endMs);
  return median(latenciesMs);
}

/** On a new instance, whose peak owes nothing to a drain. */
async function peakWhileStreaming(rig: Rig, variables: Variables, account: DatedAccount): Promise<number> {
  const { accountId, entries } = account;
  await using api = await rig.launch(() => new Instance(variables));
  using memory = new PeakMemory(api.child.pid!);
  await api.listening();
  await using client = new HttpClient(api.url);

  const period = `from=${timeOf(0)}&to=${timeOf(entries)}`;
  const input = await client.stream(`/v1/accounts/${accountId}/statement?${period}&format=csv`);
  let [rows, lastRow] = [0, ''];
  for await (lastRow of createInterface({ input, crlfDelay: Infinity })) rows++;

  const closing = String(account.balanceAt(entries - 1));
  if (rows !== entries + FRAMING_ROWS || !lastRow.split(',').includes(closing)) {
    throw new Error(`The statement has ${rows} rows, and ends in ${lastRow}; it should close at ${closing}.`);
  }
  return memory.megabytes;
}
