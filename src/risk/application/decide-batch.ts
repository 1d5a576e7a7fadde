import { describeFaults } from '../../kernel/json-fields.js';
import { Pace } from '../../kernel/pace.js';
import { isKeyedBy, type RecordBatch, type Rejection, type SourceRecord } from '../../kernel/records.js';
import { evaluate, restsOnAbsence, verdictOf } from '../domain/evaluate.js';
import { conflictBetween, isInvalid, parseRiskEvent, type RiskEvent } from '../domain/risk-event.js';
import type { RuleSet } from '../domain/rule.js';
import type { Timeline } from '../domain/timeline.js';
import { type Checksum, type Decision, type EventKey, identityOf, keyText } from './decision.js';
import type { Case, RiskStore } from './risk-store.js';
import type { Timelines } from './timelines.js';

export interface RiskReport {
  readonly decisions: readonly Decision[];
  readonly duplicates: number;
  readonly quarantined: number;
  readonly miskeyed: number;
}

interface Arrival extends EventKey {
  readonly event: RiskEvent;
  readonly record: SourceRecord;
}

/** Gives each event its one decision, or sets that aside to wait. */
export class DecideBatch {
  constructor(
    private readonly store: RiskStore,
    private readonly rules: RuleSet,
    private readonly timelines: Timelines,
    private readonly checksum: Checksum,
  ) {}

  async apply(batch: RecordBatch): Promise<RiskReport> {
    const pace = new Pace();
    const { arrivals, invalid } = await this.decode(batch.records, pace);
    const miskeyed = arrivals.filter(({ record, userId }) => !isKeyedBy(record.key, userId)).length;

    return this.store.transaction(async (transaction) => {
      await transaction.movePositions(batch.spans);
      const replayed = await transaction.findQuarantined(batch);
      const rejections = [...invalid];
      const cases: Case[] = [];
      const events = arrivals.map(({ event }) => event);

      await this.timelines.use(transaction, events, async (timelineOf) => {
        const decided = await transaction.findDecided(arrivals);
        for (const arrival of arrivals) {
          if (pace.step()) await pace.pause();
          const { event, record, userId } = arrival;
          const key = keyText(arrival);
          const first = decided.get(key);
          const conflict = first && conflictBetween(first, event);
          if (conflict)
            rejections.push({ record, reason: 'conflict', detail: `eventId ${conflict}`, subjectId: userId });
          if (first) continue;
          decided.set(key, event);
          cases.push({
            decision: this.decide(arrival, timelineOf(userId)),
            record: record.value as Uint8Array,
          });
        }
        await transaction.add(cases);
      });
      const fresh = rejections.filter(({ record }) => !replayed.has(record));
      await transaction.quarantine(fresh);

      const duplicates = batch.records.length - cases.length - fresh.length;
      return {
        decisions: cases.map(({ decision }) => decision),
        duplicates,
        quarantined: fresh.length,
        miskeyed,
      };
    });
  }

  private async decode(
    records: readonly SourceRecord[],
    pace: Pace,
  ): Promise<{ arrivals: Arrival[]; invalid: Rejection[] }> {
    const arrivals: Arrival[] = [];
    const invalid: Rejection[] = [];
    for (const record of records) {
      if (pace.step()) await pace.pause();
      const event = parseRiskEvent(record.value, record.timestampMs);
      if (isInvalid(event))
        invalid.push({
          record,
          reason: 'invalid',
          detail: describeFaults(event.faults),
          subjectId: event.userId,
        });
      else
        arrivals.push({
          event,
          record,
          userId: event.userId,
          identity: identityOf(event, record, this.checksum),
        });
    }
    return { arrivals, invalid };
  }

  private decide({ event, record, identity }: Arrival, timeline: Timeline): Decision {
    const { userId, eventId, type, amountMinor, currency, timestampMs } = event;
    timeline.add(event);
    const hits = evaluate(this.rules, timeline, event);
    return {
      userId,
      identity,
      eventId,
      type,
      amountMinor,
      currency,
      timestampMs,
      hits,
      verdict: restsOnAbsence(this.rules, hits) ? null : verdictOf(hits),
      rulesVersion: this.rules.version,
      decidedAtMs: Date.now(),
      source: record,
    };
  }
}
