import type { QueryRunner } from 'typeorm';
import { batchTransaction } from '../../../platform/batch-transaction.js';
import type { OutboxChannel } from '../../../platform/outbox/outbox-channel.js';
import type { OutboxRecord } from '../../../platform/outbox/packed-records.js';
import { arrayOf } from '../../../platform/postgres/binary-rows.js';
import { copyRows } from '../../../platform/postgres/copy.js';
import type { Database } from '../../../platform/postgres/database.js';
import { timestampOf } from '../../../platform/postgres/timestamp.js';
import { type Decision, publicDecision } from '../../application/decision.js';
import type { Case, RiskStore, RiskTransaction } from '../../application/risk-store.js';
import { decisionOf, decisionTarget, findDecisions } from './decision-rows.js';
import type { DecisionRow } from './rows.js';
import { lockUsers, pastEvents, prune, randomStamp, windowTarget } from './window-rows.js';

const SETTLED_PER_TRANSACTION = 2_000;
/** The instance that set a decision aside has the user's timeline in memory, so others leave it a head start. */
const IS_MINE = "verdict IS NULL AND (keeper = $1 OR stored_at < now() - interval '5 seconds')";

export class TypeOrmRiskStore implements RiskStore {
  private readonly keeper = randomStamp();

  constructor(
    private readonly database: Database,
    private readonly announcements: OutboxChannel,
  ) {}

  async transaction<T>(work: (transaction: RiskTransaction) => Promise<T>): Promise<T> {
    const result = await this.database.transaction((runner) =>
      work({
        ...batchTransaction(runner),
        lockUsers: (userIds) => lockUsers(runner.manager, userIds),
        findDecided: (keys) => findDecisions(runner.manager, keys),
        pastEvents: (afterMs) => pastEvents(runner.manager, afterMs),
        add: (cases) => this.add(runner, cases),
        findWaiting: (sinceBeforeMs) => this.findWaiting(runner, sinceBeforeMs),
        settle: (decisions) => this.settle(runner, decisions),
      }),
    );
    this.announcements.wake();
    return result;
  }

  async nowMs(): Promise<number> {
    const [row] = await this.database.query<{ now: Date }>('SELECT now()');
    return Number(row?.now);
  }

  async longestWaitMs(): Promise<number | null> {
    const [row] = await this.database.query<{ now: Date; stored_at: Date }>(
      `SELECT now(), stored_at FROM risk_decisions WHERE ${IS_MINE} ORDER BY stored_at LIMIT 1`,
      [this.keeper],
    );
    return row ? row.now.getTime() - row.stored_at.getTime() : null;
  }

  prune(beforeMs: number): Promise<boolean> {
    return this.database.transaction(({ manager }) => prune(manager, beforeMs));
  }

  private async add(runner: QueryRunner, cases: readonly Case[]): Promise<void> {
    // In order of user, consecutive rows land on the same pages. The sort is stable, so each user's keep their order.
    const sorted = cases.toSorted(({ decision: a }, { decision: b }) =>
      a.userId < b.userId ? -1 : Number(a.userId > b.userId),
    );
    await copyRows(runner, windowTarget, [sorted]);
    await copyRows(runner, decisionTarget(this.keeper), [sorted]);
    await this.announcements.enqueue(runner, announcementsOf(cases.map(({ decision }) => decision)));
  }

  private async findWaiting({ manager }: QueryRunner, sinceBeforeMs: number): Promise<Case[]> {
    const rows = await manager.query<(DecisionRow & { record: Buffer })[]>(
      `SELECT *, (
         SELECT record FROM risk_window_events
         WHERE (user_id, timestamp_ms, identity) = (waiting.user_id, waiting.timestamp_ms, waiting.identity)
       ) FROM (
         SELECT * FROM risk_decisions WHERE ${IS_MINE} AND stored_at <= $2 ORDER BY stored_at LIMIT $3
       ) AS waiting ORDER BY id`,
      [this.keeper, timestampOf(sinceBeforeMs), SETTLED_PER_TRANSACTION],
    );
    return rows.map((row) => ({ decision: decisionOf(row), record: row.record }));
  }

  private async settle(runner: QueryRunner, decisions: readonly Decision[]): Promise<void> {
    const rows = await runner.manager.query<{ place: string }[]>(
      `WITH settled AS (
         UPDATE risk_decisions SET verdict = new.verdict, hits = new.hits, rules_version = new.version, keeper = NULL,
           decided_at = timestamptz 'epoch' + new.decided_ms * interval '1 millisecond'
         FROM unnest($1::text[], $2::text[], $3::text[], $4::text[], $5::text[], $6::bigint[])
           WITH ORDINALITY AS new (who, which, verdict, hits, version, decided_ms, place)
         WHERE user_id = who AND identity = which AND keeper IS NOT NULL RETURNING place
       ) SELECT place FROM settled ORDER BY place`,
      [
        arrayOf('text', decisions, ({ userId }) => userId),
        arrayOf('text', decisions, ({ identity }) => identity),
        arrayOf('text', decisions, ({ verdict }) => verdict),
        arrayOf('text', decisions, ({ hits }) => JSON.stringify(hits)),
        arrayOf('text', decisions, ({ rulesVersion }) => rulesVersion),
        arrayOf('count', decisions, ({ decidedAtMs }) => decidedAtMs),
      ],
    );
    await this.announcements.enqueue(
      runner,
      announcementsOf(rows.map(({ place }) => decisions[Number(place) - 1] as Decision)),
    );
  }
}

function* announcementsOf(decisions: readonly Decision[]): Generator<OutboxRecord> {
  for (const decision of decisions) {
    if (decision.verdict !== null)
      yield { key: decision.userId, json: JSON.stringify(publicDecision(decision)) };
  }
}
