import { setTimeout as delay } from 'node:timers/promises';
import type { Variables } from '../../test/support/cli.js';
import { eventually } from '../../test/support/wait.js';
import { expectedVerdicts, riskEvents, type RiskShape } from '../workload/risk-workload.js';
import { publish } from './backlog.js';
import type { Database } from './database.js';
import { type Drain, Product } from './product.js';
import { type Server, startReferenceServer } from './references.js';
import type { Rig } from './rig.js';
import type { Topic } from './topic.js';

export interface RiskBacklog extends AsyncDisposable {
  readonly topic: Topic;
  readonly expected: ReadonlyMap<number, string>;
}

export interface RiskServers {
  readonly topic: Topic;
  readonly decisions: Topic;
  readonly database: Database;
}

export async function publishRiskBacklog(
  rig: Rig,
  shape: RiskShape,
  partitions?: number,
): Promise<RiskBacklog> {
  const topic = await rig.createTopic(partitions);
  await publish(rig, topic, riskEvents(shape));
  return {
    topic,
    expected: expectedVerdicts(riskEvents(shape)),
    [Symbol.asyncDispose]: () => topic[Symbol.asyncDispose](),
  };
}

const settingsOf = ({ topic, decisions }: RiskServers): Variables => ({
  ROLES: 'risk',
  ACCOUNT_EVENTS_TOPIC: undefined,
  RISK_EVENTS_TOPIC: topic.name,
  RISK_DECISIONS_TOPIC: decisions.name,
});

export function startEngine(rig: Rig, servers: RiskServers): Promise<Product> {
  return Product.start(rig, servers.topic, servers.database, settingsOf(servers));
}

export function startSqlConsumer(rig: Rig, servers: RiskServers): Promise<Server> {
  return startReferenceServer(rig, 'sql-risk', { ...rig.variables(servers), ...settingsOf(servers) });
}

/** Timed from joining the group until every decision is on its topic, and then checked. */
export async function decideBacklog(rig: Rig, { topic, expected }: RiskBacklog): Promise<Drain> {
  await using decisions = await rig.createTopic();
  await using database = await rig.createDatabase();
  await using engine = await startEngine(rig, { topic, decisions, database });
  await engine.hasRead(expected.size);
  await engine.hasAnnounced(expected.size, decisions);
  const eventsPerSecond = (1000 * expected.size) / (Date.now() - engine.joinedAtMs);
  const peakMegabytes = engine.memory.megabytes;
  await assertVerdicts(database, expected, expected.size);
  return { eventsPerSecond, peakMegabytes };
}

/** Timed for a stretch at the start, where histories are shortest and it is at its best. */
export async function sqlConsumerRate(rig: Rig, { topic, expected }: RiskBacklog): Promise<number> {
  await using decisions = await rig.createTopic();
  await using database = await rig.createDatabase();
  await using _consumer = await startSqlConsumer(rig, { topic, decisions, database });
  await eventually(async () => (await decisions.countRecords()) > 0);
  const progress = async () => ({ count: await decisions.countRecords(), atMs: performance.now() });
  const start = await delay(rig.sizes.warmUpSeconds * 1000).then(progress);
  const end = await delay(rig.sizes.seconds * 1000).then(progress);
  if (end.count >= expected.size) throw new Error('The SQL consumer ran out of events. Raise --events.');
  await assertVerdicts(database, expected, end.count);
  return (1000 * (end.count - start.count)) / (end.atMs - start.atMs);
}

export async function assertVerdicts(
  database: Database,
  expected: ReadonlyMap<number, string>,
  atLeast: number,
): Promise<void> {
  const rows = await database.query<{ ms: number; verdict: string }>(
    'SELECT timestamp_ms::float8 AS ms, verdict FROM risk_decisions',
  );
  const wrong = rows.filter(({ ms, verdict }) => expected.get(ms) !== verdict).length;
  if (wrong > 0 || rows.length < atLeast || rows.length > expected.size)
    throw new Error(`There are ${rows.length} decisions for ${atLeast} events, and ${wrong} are wrong.`);
}
