import { setTimeout as delay } from 'node:timers/promises';
import { Cli, type Variables } from '../../test/support/cli.js';
import { Fold } from '../workload/fold.js';
import { Workload } from '../workload/workload.js';
import type { Backlog } from './backlog.js';
import type { Database } from './database.js';
import type { Rig } from './rig.js';
import type { Topic } from './topic.js';

/**
 * Kafka holds an offset commit for 5 ms (group.coordinator.append.linger.ms), and kafkajs sends a consumer's
 * commits down one connection. So a commit for each event caps the textbook near 150 events/s, however fast its
 * database is. It is also measured without that handicap, with Nest's default of one commit for each fetch.
 */
export type Commits = 'each event' | 'auto';
export const AUTO_COMMIT = 'textbook, auto-commit';

export interface Server extends AsyncDisposable {
  readonly url: string;
}

/** A reference that serves HTTP, and prints its address once it is ready. */
export async function startReferenceServer(rig: Rig, program: string, variables: Variables): Promise<Server> {
  const server = await rig.launchReference(program, variables);
  const [url] = await server.prints(/^http:\S+(?=\n)/m);
  return Object.assign(server, { url });
}

export function startTextbook(rig: Rig, topic: Topic, database: Database, commits: Commits): Promise<Server> {
  return startReferenceServer(rig, 'textbook', { ...rig.variables({ topic, database }), COMMITS: commits });
}

/** A program that times its own work, and prints the rate as it ends. */
export async function rateOf(rig: Rig, program: string, variables: Variables, task: object): Promise<number> {
  await using run = await rig.launchReference(program, variables, [JSON.stringify(task)]);
  return Number(await outputOf(run));
}

/** The textbook would need many minutes for a whole backlog, so it is timed for a stretch after a warm-up. */
export async function textbookRate(rig: Rig, { topic, shape }: Backlog, commits: Commits): Promise<number> {
  await using database = await rig.createDatabase();
  await using textbook = await startTextbook(rig, topic, database, commits);
  const progress = async () => ({ atMs: performance.now(), entries: await database.countEntries() });
  await delay(rig.sizes.warmUpSeconds * 1000);
  const start = await progress();
  await delay(rig.sizes.seconds * 1000);
  const end = await progress();
  await textbook[Symbol.asyncDispose]();
  if (end.entries === shape.events) throw new Error('The textbook ran out of events. Raise --events.');
  if (end.entries === start.entries) throw new Error('The textbook applied no event.');

  const stored = await database.ledger();
  const expected = new Fold();
  for (const event of new Workload(shape).take(shape.events)) {
    if (Number(event.sequence) <= (stored.accounts.get(event.accountId)?.sequence ?? 0))
      expected.apply(event);
    if (expected.entries === stored.entries) break;
  }
  expected.assertMatches(stored);
  return (1000 * (end.entries - start.entries)) / (end.atMs - start.atMs);
}

export async function floorRate(rig: Rig, { shape, expected }: Backlog): Promise<number> {
  await using database = await rig.createDatabase();
  const variables = rig.variables({ database });
  // The columns come from the product's own migrations, so that the floor follows them.
  await using migration = await rig.launch(() => new Cli(['migrate'], variables));
  await outputOf(migration);
  await database.query(`
    ALTER TABLE processed_events RENAME TO model;
    CREATE TABLE processed_events (LIKE model INCLUDING DEFAULTS);
    CREATE UNIQUE INDEX ON processed_events (account_id, sequence);
    CREATE UNIQUE INDEX ON processed_events (account_id, event_id);
  `);
  const rate = await rateOf(rig, 'floor', variables, shape);

  const rows = await database.query<{ account_id: string; balanceMinor: number; sequence: number }>(`
    SELECT account_id, max(sequence)::float8 AS sequence,
      sum(CASE WHEN reason IS NOT NULL THEN 0 WHEN type = 'credit' THEN amount_minor ELSE -amount_minor END)::float8
        AS "balanceMinor"
    FROM processed_events GROUP BY account_id
  `);
  const accounts = new Map(rows.map((row) => [row.account_id, row]));
  expected.assertMatches({ accounts, entries: await database.countEntries() });
  return rate;
}

async function outputOf(run: Cli): Promise<string> {
  if ((await run.exited) !== 0) throw new Error(`A program failed:\n${run.stdout}${run.stderr}`);
  return run.stdout;
}
