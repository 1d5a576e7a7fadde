import { setTimeout as delay } from 'node:timers/promises';
import { CONNECTIONS, HttpClient } from '../load/http-client.js';
import { postAndWait, readBalance } from '../load/ledger-requests.js';
import { requestsPerSecond } from '../load/throughput.js';
import { GrowingLedger } from '../rig/growing-ledger.js';
import { Product } from '../rig/product.js';
import { type Server, startReferenceServer } from '../rig/references.js';
import type { Rig } from '../rig/rig.js';
import type { Fold } from '../workload/fold.js';
import { Random } from '../workload/random.js';
import { Workload } from '../workload/workload.js';
import { type Comparison, inTurns } from './comparison.js';

const ENTRIES_PER_ACCOUNT = 10;
const PROBE_PAUSE_MS = 250;

export const reads: Comparison = {
  name: 'reads',
  summary: `balance reads on ${CONNECTIONS} connections, against a Nest controller with TypeORM's findOneBy`,
  async *run(rig) {
    await using ledger = await GrowingLedger.create(rig);
    await ledger.drainNext(ENTRIES_PER_ACCOUNT * rig.sizes.accounts);
    const { database, expected } = ledger;
    const probes = new Workload({ seed: rig.sizes.seed, accounts: 1, accountPrefix: 'probe' });

    const runs = await inTurns(rig, {
      async product() {
        await using topic = await rig.createTopic();
        await using product = await Product.start(rig, topic, database);
        const [rate] = await Promise.all([
          readRate(rig, product, expected),
          assertNeverStale(rig, product, probes),
        ]);
        return rate;
      },
      async reference() {
        await using server = await startReferenceServer(rig, 'find-one-by', rig.variables({ database }));
        return await readRate(rig, server, expected);
      },
    });
    yield {
      work: `balance reads, ${CONNECTIONS} connections`,
      unit: 'reads/s',
      productRuns: runs.product,
      referenceName: 'findOneBy',
      referenceRuns: runs.reference,
      target: { atLeast: 3 },
    };
  },
};

/** Of accounts picked at random. Every answer is checked. */
async function readRate(rig: Rig, server: Server, expected: Fold): Promise<number> {
  await using client = new HttpClient(server.url);
  const random = new Random(rig.sizes.seed);
  const accounts = [...expected.accounts];
  return await requestsPerSecond(rig.sizes, async () => {
    const [accountId, { balanceMinor }] = random.pick(accounts);
    const read = await readBalance(client, accountId);
    if (read.balanceMinor !== String(balanceMinor)) {
      throw new Error(`${accountId} was read as ${read.balanceMinor}, not ${balanceMinor}.`);
    }
  });
}

/** A cache would win this comparison, so one account keeps changing, and each change must be read at once. */
async function assertNeverStale(rig: Rig, product: Product, probes: Workload): Promise<void> {
  await using client = new HttpClient(product.url);
  const endMs = Date.now() + (rig.sizes.warmUpSeconds + rig.sizes.seconds) * 1000;
  for (; Date.now() < endMs; await delay(PROBE_PAUSE_MS)) {
    const event = probes.next();
    await postAndWait(client, event);
    const { sequence } = await readBalance(client, event.accountId);
    if (sequence !== event.sequence)
      throw new Error(`A read gave sequence ${sequence}, not ${event.sequence}.`);
  }
}
