import { HttpClient } from '../load/http-client.js';
import { formatCount } from '../report/format.js';
import { median } from '../report/statistics.js';
import { publish } from '../rig/backlog.js';
import { GrowingLedger } from '../rig/growing-ledger.js';
import { Product } from '../rig/product.js';
import type { Rig } from '../rig/rig.js';
import type { Topic } from '../rig/topic.js';
import { Random } from '../workload/random.js';
import { type BenchEvent, Workload } from '../workload/workload.js';
import { type Comparison, inTurns } from './comparison.js';
import { operatorRequests } from './console.js';
import { largeLedger } from './large-ledger.js';

/** Enough for full pages of every list. */
const SMALL_LEDGER = { entries: 10_000, accounts: 100 };
const ENTRIES_PER_GAP = 100;
const PAGE_SIZE = 50;

export const pages: Comparison = {
  name: 'pages',
  summary:
    'a page of entries, gaps and accounts of the large ledger, and what an operator asks for, against a small one',
  async *run(rig) {
    const { ledger: large } = await largeLedger(rig);
    await using small = await GrowingLedger.create(rig, SMALL_LEDGER.accounts);
    await small.drainNext(SMALL_LEDGER.entries);
    await using largeTopic = await rig.createTopic();
    await using smallTopic = await rig.createTopic();
    await using largeProduct = await serveWithGaps(rig, large, largeTopic, rig.sizes.manyAccounts);
    await using smallProduct = await serveWithGaps(rig, small, smallTopic);

    const random = new Random(rig.sizes.seed);
    for (const list of ['entries', 'gaps', 'accounts']) {
      const pathsOf = (ledger: GrowingLedger): (() => string) => {
        const accountIds = [...ledger.expected.accounts.keys()];
        return () => (list === 'entries' ? `/v1/accounts/${random.pick(accountIds)}/entries` : `/v1/${list}`);
      };
      const sides = {
        large: (seconds: number) => timePages(largeProduct, pathsOf(large), seconds),
        small: (seconds: number) => timePages(smallProduct, pathsOf(small), seconds),
      };
      // One request at a time gives a steady median in a fraction of the usual time.
      const [warmUpSeconds, seconds] = [rig.sizes.warmUpSeconds / 3, rig.sizes.seconds / 3];
      for (const side of Object.values(sides)) await side(warmUpSeconds);
      const runs = await inTurns(rig, {
        large: () => sides.large(seconds),
        small: () => sides.small(seconds),
      });
      yield {
        work: `a page of ${list}, ledger of ${formatCount(large.expected.entries)}`,
        unit: 'ms',
        productRuns: runs.large,
        referenceName: `ledger of ${formatCount(SMALL_LEDGER.entries)}`,
        referenceRuns: runs.small,
        target: { atMost: 2 },
      };
    }
    const sideOf = (product: Product, { expected }: GrowingLedger) => ({
      product,
      accountId: [...expected.accounts.keys()][0]!,
    });
    yield* operatorRequests(
      rig,
      sideOf(largeProduct, large),
      sideOf(smallProduct, small),
      rig.sizes.manyAccounts,
    );
  },
};

/** The gaps grow with the ledger: each is a new account whose first event is missing. */
async function serveWithGaps(
  rig: Rig,
  ledger: GrowingLedger,
  topic: Topic,
  moreAccounts = 0,
): Promise<Product> {
  const workload = new Workload(rig.sizes);
  const early = (_: unknown, index: number): BenchEvent => ({
    ...workload.next(),
    accountId: `gap-${index}`,
    sequence: 2,
  });
  await publish(rig, topic, Array.from({ length: ledger.expected.entries / ENTRIES_PER_GAP }, early));
  const first = (_: unknown, index: number): BenchEvent => ({
    ...workload.next(),
    accountId: `more-${index}`,
    sequence: 1,
  });
  await publish(rig, topic, Array.from({ length: moreAccounts }, first));
  const product = await Product.start(rig, topic, ledger.database);
  await product.caughtUp();
  return product;
}

/** The median time of a full page. Lists are followed to their end, so that deep pages count too. */
async function timePages(product: Product, pickPath: () => string, seconds: number): Promise<number> {
  await using client = new HttpClient(product.url);
  const latenciesMs: number[] = [];
  const endMs = performance.now() + seconds * 1000;
  do {
    const path = `${pickPath()}?limit=${PAGE_SIZE}`;
    for (let next: string | null = ''; next !== null;) {
      const startMs = performance.now();
      const page: { items: unknown[]; next: string | null } = await client.get(
        next ? `${path}&after=${next}` : path,
      );
      if (page.items.length === PAGE_SIZE) latenciesMs.push(performance.now() - startMs);
      next = page.next;
    }
  } while (performance.now() < endMs);
  if (latenciesMs.length === 0)
    throw new Error('No page was full. Raise --ledger-entries, or lower --accounts.');
  return median(latenciesMs);
}
