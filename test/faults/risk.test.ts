import { Random } from '../../bench/workload/random.js';
import { expectedVerdicts, riskEvents } from '../../bench/workload/risk-workload.js';
import { createTopics, LOCAL_TOPIC_SHAPE } from '../../src/platform/kafka/topics.js';
import { TestLedger } from '../support/test-ledger.js';
import { eventually } from '../support/wait.js';
import { SESSION_TIMEOUT_MS } from './rig/kafka-cluster.js';
import { Servers } from './rig/servers.js';
import { runSettings } from './run-settings.js';

const { seed, isLong } = runSettings();
const EVENTS = isLong ? 300_000 : 24_000;
const ROUNDS = isLong ? 4 : 1;
const PATIENCE_MS = 300_000;

let servers: Servers;
const ledgers: TestLedger[] = [];

afterAll(async () => {
  await Promise.all(ledgers.map((ledger) => ledger.close()));
  await servers?.close();
});

/** A group of engines with a database and a decisions topic of its own. */
async function engines(eventsTopic?: string) {
  const ledger = await TestLedger.create({}, servers.addresses);
  ledgers.push(ledger);
  const decisionsTopic = `${ledger.name}.decisions`;
  await createTopics(ledger.admin, [decisionsTopic], LOCAL_TOPIC_SHAPE);
  const start = () =>
    ledger.start({
      ROLES: 'risk',
      ACCOUNT_EVENTS_TOPIC: undefined,
      RISK_EVENTS_TOPIC: eventsTopic ?? ledger.topic,
      RISK_DECISIONS_TOPIC: decisionsTopic,
      RISK_GROUP_ID: ledger.groupId,
      KAFKA_SESSION_TIMEOUT_MS: String(SESSION_TIMEOUT_MS),
    });

  /** What is announced, by the event's time. Every copy must be the same, and stored. */
  const decisions = async () => {
    await eventually(async () => {
      const [{ decided, unsent }] = await ledger.sql(
        'SELECT count(verdict)::int AS decided, EXISTS (SELECT FROM outbox) AS unsent FROM risk_decisions',
      );
      return decided >= EVENTS && !unsent;
    }, PATIENCE_MS);
    const texts = new Set<string>();
    await servers.kafka.readAll(decisionsTopic, ({ value }) => texts.add(value));
    expect([texts.size, await ledger.sql('SELECT count(*)::int FROM risk_decisions')]).toEqual([
      EVENTS,
      [{ count: EVENTS }],
    ]);
    const announced = [...texts].map((text) => ({ ...JSON.parse(text), decidedAt: undefined }));
    return new Map(announced.map((decision) => [Date.parse(decision.timestamp), decision]));
  };
  return { ledger, start, decisions };
}

test(`${EVENTS} risk events get the same decisions with kills and rebalances as without (seed ${seed})`, async () => {
  servers = await Servers.start(1);
  const random = new Random(seed);
  const events = [...riskEvents({ seed, events: EVENTS, users: EVENTS / 40, strangersOneIn: 20 })];
  // A third have no id, and are known by their place in the log. Some of the others are sent twice.
  const messages = events.flatMap((event, n) => {
    const message = {
      key: event.userId,
      value: JSON.stringify(n % 3 === 0 ? { ...event, eventId: undefined } : event),
    };
    return n % 3 !== 0 && random.below(10) === 0 ? [message, message] : [message];
  });

  const struck = await engines();
  const running = await Promise.all([struck.start(), struck.start()]);
  const remove = (signal: NodeJS.Signals) => running.splice(random.below(running.length), 1)[0]!.stop(signal);
  const join = async () => running.push(await struck.start());
  const round = [
    join,
    () => remove('SIGKILL'),
    () => servers.postgres.kill('SIGQUIT').then(() => servers.postgres.start()),
    () => remove('SIGTERM').then(join),
    () => Promise.all([remove('SIGKILL'), remove('SIGKILL')]).then(() => Promise.all([join(), join()])),
  ];
  const faults = Array.from({ length: ROUNDS }, () => round).flat();
  const share = Math.ceil(messages.length / faults.length);
  // Each fault strikes when its share has begun to be decided, with more to come and some decisions waiting.
  for (const [index, fault] of faults.entries()) {
    const [first, middle, end] = [0, 0.5, 1].map((part) => Math.floor((index + part) * share));
    await struck.ledger.send(messages.slice(first, middle));
    await eventually(async () => {
      const [{ read }] = await struck.ledger.sql(
        'SELECT sum(next_offset)::int AS read FROM partition_positions',
      );
      return read > first!;
    }, PATIENCE_MS);
    await Promise.all([fault(), struck.ledger.send(messages.slice(middle, end))]);
  }
  const withFaults = await struck.decisions();
  await Promise.all(running.map((instance) => instance.stop()));

  const calm = await engines(struck.ledger.topic);
  await calm.start();
  const without = await calm.decisions();

  const differing = [...without].filter(
    ([ms, decision]) => JSON.stringify(withFaults.get(ms)) !== JSON.stringify(decision),
  );
  const verdicts = expectedVerdicts(events);
  const wrong = [...verdicts].filter(([ms, verdict]) => without.get(ms)?.decision !== verdict);
  expect({ differing: differing.slice(0, 3), wrong: wrong.slice(0, 3) }).toEqual({
    differing: [],
    wrong: [],
  });
  expect(new Set(verdicts.values())).toEqual(new Set(['allow', 'review', 'block']));
}, 3_600_000);
