import { execFile } from 'node:child_process';
import { resolve } from 'node:path';
import { promisify } from 'node:util';
import { SECRETS } from '../../test/support/instance.js';
import { HttpClient } from '../load/http-client.js';
import { postAndWait, readBalance } from '../load/ledger-requests.js';
import { median } from '../report/statistics.js';
import { Product } from '../rig/product.js';
import { Workload } from '../workload/workload.js';
import { type Comparison, inTurns } from './comparison.js';

const STARTS_PER_RUN = 15;

const run = promisify(execFile);

export const cliStart: Comparison = {
  name: 'cli',
  summary: 'the `balance` command from start to exit, against `node -e 0` plus the same request',
  async *run(rig) {
    await using topic = await rig.createTopic();
    await using database = await rig.createDatabase();
    await using product = await Product.start(rig, topic, database);
    await using client = new HttpClient(product.url);
    const event = new Workload({ seed: rig.sizes.seed, accounts: 1 }).next();
    await postAndWait(client, event);
    // Neither side inherits a variable, such as NODE_EXTRA_CA_CERTS, that slows every start of Node.
    const env = { LEDGER_URL: product.url, LEDGER_API_KEY: SECRETS.read };

    const runs = await inTurns(rig, {
      product: () =>
        medianMs(async () => {
          const { stdout } = await run(
            process.execPath,
            [resolve('dist/main.js'), 'balance', event.accountId],
            { env },
          );
          if (!stdout.includes(event.accountId))
            throw new Error(`The command printed no balance:\n${stdout}`);
        }),
      reference: () =>
        medianMs(async () => {
          await run(process.execPath, ['-e', '0'], { env });
          await readBalance(client, event.accountId);
        }),
    });
    yield {
      work: 'the balance command, start to exit',
      unit: 'ms',
      productRuns: runs.product,
      referenceName: 'node -e 0 and the request',
      referenceRuns: runs.reference,
      target: { below: 3 },
    };
  },
};

async function medianMs(work: () => Promise<void>): Promise<number> {
  const times: number[] = [];
  while (times.length < STARTS_PER_RUN) {
    const startMs = performance.now();
    await work();
    times.push(performance.now() - startMs);
  }
  return median(times);
}
