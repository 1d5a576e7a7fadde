import { CONNECTIONS, HttpClient } from '../load/http-client.js';
import { requestsPerSecond } from '../load/throughput.js';
import { drain, Product } from '../rig/product.js';
import { type Server, startReferenceServer } from '../rig/references.js';
import type { Rig } from '../rig/rig.js';
import { Fold } from '../workload/fold.js';
import { Workload } from '../workload/workload.js';
import { type Comparison, inTurns } from './comparison.js';

export const posts: Comparison = {
  name: 'posts',
  summary: `single events posted on ${CONNECTIONS} connections, against a controller with one send for each`,
  async *run(rig) {
    const runs = await inTurns(rig, {
      // With its default roles the product also applies the events meanwhile. The reference only sends them.
      async product() {
        await using topic = await rig.createTopic();
        await using database = await rig.createDatabase();
        await using product = await Product.start(rig, topic, database);
        const { rate, expected } = await postEvents(rig, product);
        await product.caughtUp();
        expected.assertMatches(await database.ledger());
        return rate;
      },
      async reference() {
        await using topic = await rig.createTopic();
        await using server = await startReferenceServer(rig, 'send-per-request', rig.variables({ topic }));
        const { rate, expected } = await postEvents(rig, server);
        await drain(rig, { topic, expected });
        return rate;
      },
    });
    yield {
      work: `POST of single events, ${CONNECTIONS} connections`,
      unit: 'events/s',
      productRuns: runs.product,
      referenceName: 'one send per request',
      referenceRuns: runs.reference,
      target: { atLeast: 3 },
    };
  },
};

async function postEvents(rig: Rig, server: Server): Promise<{ rate: number; expected: Fold }> {
  await using client = new HttpClient(server.url);
  const workload = new Workload(rig.sizes);
  const expected = new Fold();
  const rate = await requestsPerSecond(rig.sizes, () => {
    const event = workload.next();
    expected.apply(event);
    return client.post('/v1/events', event, 202);
  });
  return { rate, expected };
}
