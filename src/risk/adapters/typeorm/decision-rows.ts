import type { EntityManager } from 'typeorm';
import { arrayOf } from '../../../platform/postgres/binary-rows.js';
import type { CopyTarget } from '../../../platform/postgres/copy.js';
import { type EventKey, keyText } from '../../application/decision.js';
import type { StoredDecision } from '../../application/risk-queries.js';
import type { Case } from '../../application/risk-store.js';
import type { Hit } from '../../domain/evaluate.js';
import type { DecisionRow } from './rows.js';

export function decisionOf(row: DecisionRow): StoredDecision {
  const { id, identity, type, currency, verdict } = row;
  return {
    id,
    identity,
    type,
    currency,
    verdict,
    userId: row.user_id,
    eventId: identity.startsWith('#') ? identity.slice(1) : null,
    amountMinor: row.amount_minor === null ? null : BigInt(row.amount_minor),
    timestampMs: Number(row.timestamp_ms),
    hits: JSON.parse(row.hits) as Hit[],
    rulesVersion: row.rules_version,
    decidedAtMs: row.decided_at.getTime(),
    source: { topic: row.source_topic, partition: row.source_partition, offset: BigInt(row.source_offset) },
  };
}

/** By `keyText`. LIMIT keeps the subquery one index scan per key, whatever the statistics say. */
export async function findDecisions(
  manager: EntityManager,
  keys: readonly EventKey[],
): Promise<Map<string, StoredDecision>> {
  const rows = await manager.query<DecisionRow[]>(
    `SELECT found.* FROM unnest($1::text[], $2::text[]) AS wanted (who, which),
     LATERAL (SELECT * FROM risk_decisions WHERE user_id = who AND identity = which LIMIT 1) AS found`,
    [arrayOf('text', keys, ({ userId }) => userId), arrayOf('text', keys, ({ identity }) => identity)],
  );
  return new Map(rows.map(decisionOf).map((decision) => [keyText(decision), decision]));
}

export const decisionTarget = (keeper: bigint): CopyTarget<Case> => ({
  table: 'risk_decisions',
  columns: [
    ...['user_id', 'identity', 'type', 'timestamp_ms', 'amount_minor', 'currency', 'verdict', 'hits'],
    ...['rules_version', 'decided_at', 'keeper', 'source_topic', 'source_partition', 'source_offset'],
  ],
  write(out, { decision }) {
    out.text(decision.userId);
    out.text(decision.identity);
    out.text(decision.type);
    out.count(decision.timestampMs);
    out.bigint(decision.amountMinor);
    out.text(decision.currency);
    out.text(decision.verdict);
    out.text(JSON.stringify(decision.hits));
    out.text(decision.rulesVersion);
    out.timestamp(decision.decidedAtMs);
    out.bigint(decision.verdict === null ? keeper : null);
    out.text(decision.source.topic);
    out.integer(decision.source.partition);
    out.bigint(decision.source.offset);
  },
});
