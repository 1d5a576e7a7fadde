import { setTimeout as delay } from 'node:timers/promises';
import { javaPartition } from '../../src/platform/kafka/producer/java-partition.js';
import { Instance } from '../../test/support/instance.js';
import { HttpClient } from '../load/http-client.js';
import { postAndWait, readBalance } from '../load/ledger-requests.js';
import { latenciesIn, onSchedule, periodOf } from '../load/schedule.js';
import type { Measurement } from '../report/report.js';
import { p99 } from '../report/statistics.js';
import { publishBacklog } from '../rig/backlog.js';
import type { Database } from '../rig/database.js';
import { Product } from '../rig/product.js';
import type { Rig } from '../rig/rig.js';
import { Random } from '../workload/random.js';
import { Workload } from '../workload/workload.js';
import { type Comparison, inTurns } from './comparison.js';
import { plainBacklog } from './drain.js';

const READS_PER_SECOND = 500;
const POSTS_PER_SECOND = 100;
const POSTING_ACCOUNTS = 1_000;
const BACKLOG_PARTITION = 0;
/** Shares of the backlog. Reads wait for accounts to exist, and no request counts until the warm-up is over. */
const FIRST_ACCOUNTS_SHARE = 0.05;
const WARM_UP_SHARE = 0.2;
/** Neither requests that queued behind the drain nor its vacuuming and writing may spill into the idle figure. */
const SETTLE_MS = 1_000;

export const busyReads: Comparison = {
  name: 'busy-reads',
  summary: 'p99 of balance reads while a backlog drains, against the same reads when idle',
  async *run(rig) {
    const { topic, expected, shape } = await plainBacklog(rig);
    const random = new Random(rig.sizes.seed);
    for (const apart of [false, true]) {
      const where = apart ? 'on an api instance' : 'on its instance';
      yield await compare(rig, `reads during a drain, ${where}, p99`, async () => {
        await using database = await rig.createDatabase();
        const variables = { ...rig.variables({ topic, database }), ROLES: 'api' };
        await using api = apart ? await rig.launch(() => new Instance(variables)) : null;
        await api?.listening();
        await using product = await Product.start(rig, topic, database);
        await using client = new HttpClient((api ?? product).url);
        await product.hasRead(FIRST_ACCOUNTS_SHARE * shape.events);
        const accounts = await database.query<{ account_id: string }>('SELECT account_id FROM accounts');
        const figures = await drainingThenIdle(
          rig,
          database,
          READS_PER_SECOND,
          () => readBalance(client, random.pick(accounts).account_id),
          (share) => product.hasRead(share * shape.events),
        );
        expected.assertMatches(await database.ledger());
        return figures;
      });
    }
  },
};

export const busyPosts: Comparison = {
  name: 'busy-posts',
  summary:
    "p99 of POST /v1/events?waitMs= while another partition's backlog drains, against the same when idle",
  async *run(rig) {
    // The posts stay in the topic, so a later run applies them again, and one fold serves every run.
    await using backlog = await publishBacklog(rig, { placement: 'first partition' });
    const { topic, expected, shape } = backlog;
    const posts = new Workload({ seed: shape.seed, accounts: POSTING_ACCOUNTS, accountPrefix: 'posting' });
    const nextPost = () => {
      for (;;) {
        const event = posts.next();
        if (javaPartition(Buffer.from(event.accountId), topic.partitions) === BACKLOG_PARTITION) continue;
        expected.apply(event);
        return event;
      }
    };
    yield await compare(rig, `POST with waitMs during a drain, p99, ${POSTS_PER_SECOND}/s`, async () => {
      await using database = await rig.createDatabase();
      await using product = await Product.start(rig, topic, database);
      await using client = new HttpClient(product.url);
      const figures = await drainingThenIdle(
        rig,
        database,
        POSTS_PER_SECOND,
        () => postAndWait(client, nextPost()),
        (share) => product.hasRead(share * shape.events, BACKLOG_PARTITION),
      );
      await product.caughtUp();
      expected.assertMatches(await database.ledger());
      return figures;
    });
  },
};

interface Figures {
  readonly draining: number;
  readonly idle: number;
}

/** One unbroken schedule of requests to one process, through the drain and on after it. */
async function drainingThenIdle(
  rig: Rig,
  database: Database,
  perSecond: number,
  request: () => Promise<unknown>,
  hasDrained: (share: number) => Promise<void>,
): Promise<Figures> {
  const [timings, { draining, idle }] = await onSchedule(perSecond, request, async () => {
    await hasDrained(WARM_UP_SHARE);
    const draining = await periodOf(() => hasDrained(1));
    await database.query('VACUUM ANALYZE');
    await database.query('CHECKPOINT');
    await delay(SETTLE_MS);
    return { draining, idle: await periodOf(() => delay(rig.sizes.seconds * 1000)) };
  });
  return { draining: p99(latenciesIn(timings, draining)), idle: p99(latenciesIn(timings, idle)) };
}

async function compare(rig: Rig, work: string, run: () => Promise<Figures>): Promise<Measurement> {
  const { runs } = await inTurns(rig, { runs: run });
  return {
    work,
    unit: 'ms',
    productRuns: runs.map(({ draining }) => draining),
    referenceName: 'idle',
    referenceRuns: runs.map(({ idle }) => idle),
    target: { atMost: 10 },
  };
}
