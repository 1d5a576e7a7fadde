import type { Source, SourceRecord } from '../../kernel/records.js';
import { formatTime } from '../../kernel/time.js';
import type { Hit, Verdict } from '../domain/evaluate.js';
import type { Essence, RiskEvent } from '../domain/risk-event.js';

export interface EventKey {
  readonly userId: string;
  /** Unique within the user, and the same for a redelivery. */
  readonly identity: string;
}

export interface Decision extends EventKey, Essence {
  readonly eventId: string | null;
  readonly timestampMs: number;
  /** Null while it waits for a missing earlier event. */
  readonly verdict: Verdict | null;
  readonly hits: readonly Hit[];
  readonly rulesVersion: string;
  readonly decidedAtMs: number;
  readonly source: Source;
}

export type Checksum = (bytes: Uint8Array) => number;

/** The checksum tells a redelivery from another record at the same place in a recreated topic. */
export function identityOf(
  { eventId }: RiskEvent,
  record: Source & Pick<SourceRecord, 'value'>,
  checksum: Checksum,
): string {
  return eventId === null
    ? `@${record.partition}:${record.offset}:${checksum(record.value as Uint8Array)}`
    : `#${eventId}`;
}

/** Neither part can hold a line end. */
export function keyText({ userId, identity }: EventKey): string {
  return `${userId}\n${identity}`;
}

/** A decision as other programs see it, over REST and on the decisions topic. */
export interface PublicDecision {
  userId: string;
  type: string;
  timestamp: string;
  eventId: string | null;
  amountMinor: string | null;
  currency: string | null;
  decision: Verdict;
  rules: readonly Hit[];
  rulesVersion: string;
  decidedAt: string;
  source: { topic: string; partition: number; offset: string };
}

export function publicDecision(decision: Decision): PublicDecision {
  const { topic, partition, offset } = decision.source;
  return {
    userId: decision.userId,
    type: decision.type,
    timestamp: formatTime(decision.timestampMs),
    eventId: decision.eventId,
    amountMinor: decision.amountMinor?.toString() ?? null,
    currency: decision.currency,
    decision: decision.verdict as Verdict,
    rules: decision.hits,
    rulesVersion: decision.rulesVersion,
    decidedAt: formatTime(decision.decidedAtMs),
    source: { topic, partition, offset: offset.toString() },
  };
}
