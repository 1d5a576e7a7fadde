import { setTimeout as delay } from 'node:timers/promises';
import { HttpClient } from '../load/http-client.js';
import { formatCount } from '../report/format.js';
import type { Measurement } from '../report/report.js';
import { median } from '../report/statistics.js';
import { drain, Product } from '../rig/product.js';
import type { Rig } from '../rig/rig.js';
import { type Comparison, inTurns } from './comparison.js';
import { plainBacklog, ratesOf } from './drain.js';

const POLL_MS = 2_000;
const REQUESTS_PER_RUN = 100;

/** What the console's views ask for, beside the status. */
const consolePaths = (account: string): string[] => [
  ...['lanes', 'accounts', 'gaps', 'quarantine', 'repairs', 'drift', 'webhooks', 'risk/decisions'].map(
    (list) => `/v1/${list}`,
  ),
  ...['balance', 'entries?order=newest', 'holds', 'parked'].map((part) => `/v1/accounts/${account}/${part}`),
];

export const openConsole: Comparison = {
  name: 'open-console',
  summary: "a drain while a client polls as the console's views do, against the same drain alone",
  async *run(rig) {
    const backlog = await plainBacklog(rig);
    const { watched, alone } = await inTurns(rig, {
      watched: () => drain(rig, { ...backlog, meanwhile: poll }),
      alone: () => drain(rig, backlog),
    });
    yield {
      work: 'drain with a console open',
      unit: 'events/s',
      productRuns: ratesOf(watched),
      referenceName: 'none open',
      referenceRuns: ratesOf(alone),
      target: { atLeast: 0.95 },
    };
  },
};

/** More than any one view asks for. */
async function poll(product: Product, over: AbortSignal): Promise<void> {
  await using client = new HttpClient(product.url);
  while (!over.aborted) {
    await Promise.all(['status', 'lanes', 'accounts', 'gaps'].map((path) => client.get(`/v1/${path}`)));
    await delay(POLL_MS, undefined, { signal: over }).catch(() => undefined);
  }
}

interface Side {
  readonly product: Product;
  readonly accountId: string;
}

/** The status, the metrics, and whichever request of the console grows most with the ledger. */
export async function* operatorRequests(
  rig: Rig,
  large: Side,
  small: Side,
  accounts: number,
): AsyncGenerator<Measurement> {
  const compare = async (largePath: string, smallPath = largePath): Promise<Measurement> => {
    const sides = {
      large: () => medianMs(large.product, largePath),
      small: () => medianMs(small.product, smallPath),
    };
    for (const warmUp of Object.values(sides)) await warmUp();
    const runs = await inTurns(rig, sides);
    return {
      work: `${largePath.replace(large.accountId, '…')}, ${formatCount(accounts)} accounts`,
      unit: 'ms',
      productRuns: runs.large,
      referenceName: 'small ledger',
      referenceRuns: runs.small,
      target: { atMost: 3 },
    };
  };
  yield await compare('/v1/status');
  yield await compare('/metrics');
  const all: Measurement[] = [];
  for (const [index, path] of consolePaths(large.accountId).entries())
    all.push(await compare(path, consolePaths(small.accountId)[index]));
  const ratio = ({ productRuns, referenceRuns }: Measurement): number =>
    median(productRuns) / median(referenceRuns);
  const worst = all.reduce((a, b) => (ratio(b) > ratio(a) ? b : a));
  yield { ...worst, work: `the console's worst, ${worst.work}` };
}

async function medianMs(product: Product, path: string): Promise<number> {
  await using client = new HttpClient(product.url);
  const latenciesMs: number[] = [];
  for (let request = 0; request < REQUESTS_PER_RUN; request++) {
    const startMs = performance.now();
    await (await client.stream(path)).toArray();
    latenciesMs.push(performance.now() - startMs);
  }
  return median(latenciesMs);
}
