import {
  PAYMENT_SOURCE,
  paymentBalances,
  paymentDelivery,
  PAYMENTS_PATH,
  signedHeaders,
} from '../../test/support/payments.js';
import { Instance } from '../../test/support/instance.js';
import { eventually } from '../../test/support/wait.js';
import { CONNECTIONS, HttpClient } from '../load/http-client.js';
import { underLoad } from '../load/throughput.js';
import type { Database } from '../rig/database.js';
import { PeakMemory } from '../rig/peak-memory.js';
import { Product } from '../rig/product.js';
import { startReferenceServer } from '../rig/references.js';
import type { Rig } from '../rig/rig.js';
import { type Comparison, inTurns } from './comparison.js';
import { withinMemory } from './drain.js';

const REFERENCE = 'verify, look up, insert';

export const webhooks: Comparison = {
  name: 'webhooks',
  summary: `new deliveries on ${CONNECTIONS} connections, against a controller that inserts each; storing them; peak memory`,
  async *run(rig) {
    const { product, reference } = await inTurns(rig, {
      product: () => receiveThenStore(rig),
      async reference() {
        await using database = await rig.createDatabase();
        await using server = await startReferenceServer(rig, 'verify-and-insert', {
          ...rig.variables({ database }),
          ...PAYMENT_SOURCE,
        });
        const load = await deliver(rig, server.url);
        await assertStored(database, load.sent);
        return load;
      },
    });
    const against = (figure: 'perSecond' | 'p99Ms') => ({
      productRuns: product.map((run) => run[figure]),
      referenceName: REFERENCE,
      referenceRuns: reference.map((run) => run[figure]),
    });
    const work = `receive webhooks, ${CONNECTIONS} connections`;
    yield { work, unit: 'deliveries/s', ...against('perSecond'), target: { atLeast: 3 } };
    yield { work: `${work}, p99`, unit: 'ms', ...against('p99Ms'), target: { atMost: 1 } };
    yield {
      work: 'store and map webhooks',
      unit: 'deliveries/s',
      productRuns: product.map(({ storedPerSecond }) => storedPerSecond),
      referenceName: 'one receiver',
      referenceRuns: product.map(({ perSecond }) => perSecond),
      target: { atLeast: 1 },
    };
    yield withinMemory('peak memory, webhook receiver or store', product);
  },
};

async function deliver(rig: Rig, url: string) {
  await using client = new HttpClient(url);
  let sent = 0;
  const load = await underLoad(rig.sizes, () => {
    const delivery = paymentDelivery(sent++);
    return client.postText(PAYMENTS_PATH, delivery.body, signedHeaders(delivery));
  });
  return { ...load, sent };
}

/** Each role is timed alone, as on a machine of its own. The ledger comes last, only to check the balances. */
async function receiveThenStore(rig: Rig) {
  await using deliveries = await rig.createTopic();
  await using topic = await rig.createTopic();
  await using database = await rig.createDatabase();
  const variables = { ...PAYMENT_SOURCE, WEBHOOK_DELIVERIES_TOPIC: deliveries.name };

  await using receiver = await rig.launch(
    () => new Instance({ ...rig.variables({}), ...variables, ROLES: 'webhook-receiver' }),
  );
  using receiverMemory = new PeakMemory(receiver.child.pid!);
  const load = await deliver(rig, (await receiver.ready()).url);

  const storing = {
    ...variables,
    ROLES: 'webhook-store',
    ACCOUNT_EVENTS_TOPIC: topic.name,
  };
  await using store = await Product.start(rig, deliveries, database, storing);
  await store.hasRead(load.sent);
  await eventually(async () => (await database.query('SELECT FROM outbox LIMIT 1')).length === 0);
  const storedPerSecond = (1000 * load.sent) / (Date.now() - store.joinedAtMs);
  const peakMegabytes = Math.max(receiverMemory.megabytes, store.memory.megabytes);
  await assertStored(database, load.sent);

  await using ledger = await Product.start(rig, topic, database);
  await ledger.caughtUp();
  const [{ accounts, entries }, expected] = [await database.ledger(), paymentBalances(load.sent)];
  const isRight = [...expected.balances].every(
    ([id, balance]) => accounts.get(id)?.balanceMinor === Number(balance),
  );
  if (!isRight || entries !== expected.entries)
    throw new Error('The deliveries did not give the right balances.');
  return { ...load, storedPerSecond, peakMegabytes };
}

async function assertStored(database: Database, sent: number): Promise<void> {
  const [row] = await database.query<{ count: string }>('SELECT count(*) FROM webhook_deliveries');
  if (Number(row?.count) !== sent) throw new Error(`Of ${sent} deliveries, ${row?.count} are stored.`);
}
