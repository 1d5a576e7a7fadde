import type { IdPaging } from '../../../kernel/id-paging.js';
import { coalesce } from '../../../platform/coalesce.js';
import type { Database } from '../../../platform/postgres/database.js';
import { idOrder } from '../../../platform/postgres/id-order.js';
import { type EventKey, keyText } from '../../application/decision.js';
import type { RiskQueries, StoredDecision } from '../../application/risk-queries.js';
import type { Verdict } from '../../domain/evaluate.js';
import { ACTIONS } from '../../domain/rule.js';
import { decisionOf, findDecisions } from './decision-rows.js';
import type { DecisionRow } from './rows.js';

export class TypeOrmRiskQueries implements RiskQueries {
  constructor(private readonly database: Database) {}

  readonly decision = coalesce(async (keys: readonly EventKey[]) => {
    const found = await this.database.read((manager) => findDecisions(manager, keys));
    return keys.map((key) => found.get(keyText(key)) ?? null);
  });

  ofUser(userId: string, paging: IdPaging): Promise<StoredDecision[]> {
    return this.page('user_id = wanted AND verdict IS NOT NULL', [userId], paging);
  }

  flagged(verdict: Verdict | undefined, paging: IdPaging): Promise<StoredDecision[]> {
    return this.page("verdict = wanted AND verdict <> 'allow'", verdict ? [verdict] : ACTIONS, paging);
  }

  /** One walk of an index for each wanted value, merged. */
  private async page(
    which: string,
    wanted: readonly string[],
    { afterId, newestFirst, limit }: IdPaging,
  ): Promise<StoredDecision[]> {
    const { beyond, order } = idOrder('id', '$2', newestFirst);
    const rows = await this.database.query<DecisionRow>(
      `SELECT found.* FROM unnest($1::text[]) AS wanted, LATERAL (
         SELECT * FROM risk_decisions WHERE ${which} AND ${beyond} ORDER BY ${order} LIMIT $3
       ) AS found ORDER BY ${order} LIMIT $3`,
      [wanted, afterId, limit],
    );
    return rows.map(decisionOf);
  }
}
