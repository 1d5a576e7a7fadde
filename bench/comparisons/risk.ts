import { setTimeout as delay } from 'node:timers/promises';
import { OrderedProducer } from '../../src/platform/kafka/producer/ordered-producer.js';
import { latenciesIn, onSchedule, periodOf } from '../load/schedule.js';
import { formatCount } from '../report/format.js';
import { p99 } from '../report/statistics.js';
import type { Rig } from '../rig/rig.js';
import {
  assertVerdicts,
  decideBacklog,
  publishRiskBacklog,
  type RiskServers,
  sqlConsumerRate,
  startEngine,
  startSqlConsumer,
} from '../rig/risk.js';
import { expectedVerdicts, riskEvents } from '../workload/risk-workload.js';
import { type Comparison, inTurns } from './comparison.js';
import { ratesOf, withinMemory } from './drain.js';

const REFERENCE = 'SQL for each event';
const EVENTS_PER_USER = 5;
const [ENGINE_RATE, REFERENCE_RATE] = [5_000, 100];
const TICKS_PER_SECOND = 100;
const DECISION_LIMIT_MS = 60_000;

export const risk: Comparison = {
  name: 'risk',
  summary: 'a backlog of risk events, against a consumer with SQL for each; one hot user; peak memory',
  async *run(rig) {
    const { seed, riskUsers: users, manyAccounts } = rig.sizes;
    {
      await using backlog = await publishRiskBacklog(rig, {
        seed,
        users,
        events: EVENTS_PER_USER * users,
        strangersOneIn: 100,
      });
      const runs = await inTurns(rig, {
        product: () => decideBacklog(rig, backlog),
        reference: () => sqlConsumerRate(rig, backlog),
      });
      yield {
        work: `decide risk events, ${formatCount(users)} users`,
        unit: 'events/s',
        productRuns: ratesOf(runs.product),
        referenceName: REFERENCE,
        referenceRuns: runs.reference,
        target: { atLeast: 30 },
      };
    }
    {
      await using one = await publishRiskBacklog(rig, { seed, users: 1, events: users }, 1);
      await using many = await publishRiskBacklog(
        rig,
        { seed, users: users / EVENTS_PER_USER, events: users },
        1,
      );
      const runs = await inTurns(rig, {
        one: () => decideBacklog(rig, one),
        many: () => decideBacklog(rig, many),
      });
      yield {
        work: `one user with ${formatCount(users)} events in a window`,
        unit: 'µs/event',
        productRuns: ratesOf(runs.one).map((rate) => 1e6 / rate),
        referenceName: 'ordinary users',
        referenceRuns: ratesOf(runs.many).map((rate) => 1e6 / rate),
        target: { atMost: 3 },
      };
    }
    await using crowd = await publishRiskBacklog(rig, {
      seed,
      users: manyAccounts,
      events: 1.2 * manyAccounts,
    });
    yield withinMemory(`peak memory, risk with ${formatCount(manyAccounts)} users`, [
      await decideBacklog(rig, crowd),
    ]);
  },
};

export const riskLatency: Comparison = {
  name: 'risk-latency',
  summary:
    'p99 from publishing a risk event to its announced decision, against the SQL consumer at a lower rate',
  async *run(rig) {
    const runs = await inTurns(rig, {
      product: () => p99UntilDecided(rig, startEngine, ENGINE_RATE),
      reference: () => p99UntilDecided(rig, startSqlConsumer, REFERENCE_RATE),
    });
    yield {
      work: `publish to decision, p99, ${formatCount(ENGINE_RATE)} events/s`,
      unit: 'ms',
      productRuns: runs.product,
      referenceName: `${REFERENCE}, ${REFERENCE_RATE}/s`,
      referenceRuns: runs.reference,
      target: { atMost: 5 },
    };
  },
};

/** The last event of each send is the sample, timed from when it was due until a consumer has its decision. */
async function p99UntilDecided(
  rig: Rig,
  start: (rig: Rig, servers: RiskServers) => Promise<AsyncDisposable>,
  perSecond: number,
): Promise<number> {
  await using topic = await rig.createTopic();
  await using decisions = await rig.createTopic();
  await using database = await rig.createDatabase();
  await using _decider = await start(rig, { topic, decisions, database });
  const { seed, seconds, warmUpSeconds } = rig.sizes;
  // Everyone has logged in, so that no decision waits out the grace.
  const shape = {
    seed,
    events: 2 * perSecond * (seconds + warmUpSeconds),
    users: perSecond * Math.max(1, warmUpSeconds),
  };
  const events = riskEvents(shape);
  const awaited = new Map<string, () => void>();
  const producer = new OrderedProducer(rig.kafka, { lingerMs: 0 });
  const consumer = rig.kafka.consumer({ groupId: decisions.name, maxWaitTimeInMs: 100 });
  let sent = 0;

  const sendAndWatch = async (): Promise<void> => {
    const due = Array.from({ length: perSecond / TICKS_PER_SECOND }, () => events.next().value!);
    sent += due.length;
    const decided = new Promise<void>((resolve, reject) => {
      awaited.set(due.at(-1)!.eventId, resolve);
      setTimeout(reject, DECISION_LIMIT_MS, new Error('An event was never decided.')).unref();
    });
    await Promise.all([
      decided,
      ...due.map((event) => producer.send(topic.name, event.userId, Buffer.from(JSON.stringify(event)))),
    ]);
  };
  try {
    await Promise.all([
      producer.connect(),
      consumer.subscribe({ topic: decisions.name, fromBeginning: true }),
    ]);
    await consumer.run({
      autoCommit: false,
      eachBatch: async ({ batch }) => {
        for (const { value } of batch.messages) awaited.get(JSON.parse(String(value)).eventId)?.();
      },
    });
    const [timings, timed] = await onSchedule(TICKS_PER_SECOND, sendAndWatch, async () => {
      await delay(warmUpSeconds * 1000);
      return periodOf(() => delay(seconds * 1000));
    });
    await assertVerdicts(database, expectedVerdicts(riskEvents(shape)), sent / 2);
    return p99(latenciesIn(timings, timed));
  } finally {
    await Promise.all([producer.close(), consumer.disconnect()]);
  }
}
