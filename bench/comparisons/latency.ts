import { setTimeout as delay } from 'node:timers/promises';
import { OrderedProducer } from '../../src/platform/kafka/producer/ordered-producer.js';
import { eventually } from '../../test/support/wait.js';
import { HttpClient } from '../load/http-client.js';
import { readBalance } from '../load/ledger-requests.js';
import { latenciesIn, onSchedule, periodOf } from '../load/schedule.js';
import { formatCount } from '../report/format.js';
import { p99 } from '../report/statistics.js';
import type { Database } from '../rig/database.js';
import { Product } from '../rig/product.js';
import { AUTO_COMMIT, type Server, startTextbook } from '../rig/references.js';
import type { Rig } from '../rig/rig.js';
import type { Topic } from '../rig/topic.js';
import { Fold } from '../workload/fold.js';
import { type BenchEvent, Workload } from '../workload/workload.js';
import { type Comparison, inTurns } from './comparison.js';

const LOW_RATE = 200;
const HIGH_RATE = 10_000;
const TICKS_PER_SECOND = 200;
const POLL_PAUSE_MS = 1;
const READABLE_LIMIT_MS = 60_000;

export const latency: Comparison = {
  name: 'latency',
  summary: 'p99 from publishing to a readable balance, at two rates, against the textbook at the lower',
  async *run(rig) {
    const product = (topic: Topic, database: Database) => Product.start(rig, topic, database);
    // With a commit for each event the textbook falls behind even at the low rate, and anything would beat it.
    const textbook = (topic: Topic, database: Database) => startTextbook(rig, topic, database, 'auto');
    const runs = await inTurns(rig, {
      low: () => p99UntilReadable(rig, product, LOW_RATE),
      high: () => p99UntilReadable(rig, product, HIGH_RATE),
      textbook: () => p99UntilReadable(rig, textbook, LOW_RATE),
    });
    const against = {
      unit: 'ms',
      referenceName: `${AUTO_COMMIT}, ${LOW_RATE}/s`,
      referenceRuns: runs.textbook,
    };
    const workAt = (rate: number) => `publish to readable, p99, ${formatCount(rate)} events/s`;
    yield { ...against, work: workAt(LOW_RATE), productRuns: runs.low, target: { atMost: 1.5 } };
    yield { ...against, work: workAt(HIGH_RATE), productRuns: runs.high, target: { atMost: 5 } };
  },
};

/**
 * The same for both sides. Every 5 ms the events that are due go to Kafka, with no linger. The last of them is the
 * sample: its balance is polled over HTTP until it shows the event, and timed from when the send was due.
 * A partition is applied in order, so only its oldest sample is polled, and a slow side is not polled harder.
 */
async function p99UntilReadable(
  rig: Rig,
  start: (topic: Topic, database: Database) => Promise<Server>,
  eventsPerSecond: number,
): Promise<number> {
  await using topic = await rig.createTopic();
  await using database = await rig.createDatabase();
  await using server = await start(topic, database);
  await using client = new HttpClient(server.url);
  const producer = new OrderedProducer(rig.kafka, { lingerMs: 0 });
  const workload = new Workload(rig.sizes);
  const expected = new Fold();
  const polling = new Map<number, Promise<void>>();

  const sendAndWatch = async (): Promise<void> => {
    const events = [...expected.passing(workload.take(eventsPerSecond / TICKS_PER_SECOND))];
    const sources = await Promise.all(
      events.map((event) => producer.send(topic.name, event.accountId, Buffer.from(JSON.stringify(event)))),
    );
    const { partition } = sources.at(-1)!;
    const readable = Promise.resolve(polling.get(partition)).then(() =>
      untilReadable(client, events.at(-1)!),
    );
    polling.set(partition, readable);
    await readable;
  };
  await producer.connect();
  const [timings, timed] = await onSchedule(TICKS_PER_SECOND, sendAndWatch, async () => {
    await delay(rig.sizes.warmUpSeconds * 1000);
    return periodOf(() => delay(rig.sizes.seconds * 1000));
  }).finally(() => producer.close());

  await eventually(async () => (await database.countEntries()) >= expected.entries);
  expected.assertMatches(await database.ledger());
  return p99(latenciesIn(timings, timed));
}

async function untilReadable(client: HttpClient, event: BenchEvent): Promise<void> {
  for (const deadline = Date.now() + READABLE_LIMIT_MS; Date.now() < deadline; await delay(POLL_PAUSE_MS)) {
    const { sequence = 0 } = await readBalance(client, event.accountId, [200, 404]);
    if (Number(sequence) >= Number(event.sequence)) return;
  }
  throw new Error(`Event ${event.sequence} of ${event.accountId} never became readable.`);
}
