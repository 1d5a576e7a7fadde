import { describeFaults } from '../../kernel/json-fields.js';
import { formatTime } from '../../kernel/time.js';
import {
  evaluate,
  type Hit,
  type Verdict,
  VERDICTS,
  verdictOf,
  withoutFoundAbsences,
} from '../domain/evaluate.js';
import { conflictBetween, isInvalid, parseRiskEvent, type RiskEvent } from '../domain/risk-event.js';
import type { Action, RuleSet } from '../domain/rule.js';
import { Timeline } from '../domain/timeline.js';

export interface PastRecord {
  readonly value: Uint8Array | null;
  readonly timestampMs: number;
  /** Null in a file. */
  readonly partition: number | null;
  /** Its offset, or its line in a file. */
  readonly place: number;
}

export interface Outcome {
  readonly version: string;
  readonly decisions: Record<Verdict, number>;
  readonly hits: { readonly id: string; readonly action: Action; readonly shadow: boolean; hits: number }[];
}

export interface Change {
  readonly at: string;
  readonly userId: string;
  readonly eventId: string | null;
  readonly type: string;
  readonly timestamp: string;
  readonly from: Verdict;
  readonly to: Verdict;
  readonly rulesBefore: readonly Hit[];
  readonly rules: readonly Hit[];
}

export interface BacktestReport {
  events: number;
  users: number;
  invalid: number;
  duplicates: number;
  /** Records whose `eventId` belongs to a different event. */
  conflicts: number;
  changed: number;
  readonly rules: Outcome;
  readonly against: Outcome;
  changes: { readonly from: Verdict; readonly to: Verdict; count: number }[];
  readonly examples: Change[];
  readonly faults: { readonly at: string; readonly message: string }[];
}

interface Replayed {
  readonly event: RiskEvent;
  readonly record: PastRecord;
}

/** Decides past events under two sets of rules. Records wait as bytes, and only one user's are decoded at a time. */
export class Backtest {
  private readonly recordsOf = new Map<string, PastRecord[]>();
  private readonly report: BacktestReport;

  constructor(
    private readonly rules: RuleSet,
    private readonly against: RuleSet,
    private readonly maxExamples: number,
  ) {
    this.report = {
      ...{ events: 0, users: 0, invalid: 0, duplicates: 0, conflicts: 0, changed: 0 },
      rules: emptyOutcome(rules),
      against: emptyOutcome(against),
      changes: VERDICTS.flatMap((from) => VERDICTS.map((to) => ({ from, to, count: 0 }))),
      examples: [],
      faults: [],
    };
  }

  /** Each partition's records must come in order. */
  add(record: PastRecord): void {
    const event = parseRiskEvent(record.value, record.timestampMs);
    if (isInvalid(event)) return this.reject(record, describeFaults(event.faults));
    const records = this.recordsOf.get(event.userId);
    if (records) records.push(record);
    else this.recordsOf.set(event.userId, [record]);
  }

  reject(record: Pick<PastRecord, 'partition' | 'place'>, message: string): void {
    this.report.invalid++;
    this.noteFault(record, message);
  }

  finish(): BacktestReport {
    const { report } = this;
    for (const records of this.recordsOf.values()) {
      const replayed = this.withoutRepeats(merged(records));
      const before = replay(this.against, replayed, report.against);
      const after = replay(this.rules, replayed, report.rules);
      replayed.forEach((one, index) => this.compare(one, before[index] as Hit[], after[index] as Hit[]));
      report.events += replayed.length;
      report.users++;
    }
    this.recordsOf.clear();
    return { ...report, changes: report.changes.filter(({ count }) => count > 0) };
  }

  private withoutRepeats(records: readonly PastRecord[]): Replayed[] {
    const firsts = new Map<string | null, RiskEvent>();
    return records.flatMap((record) => {
      const event = parseRiskEvent(record.value, record.timestampMs) as RiskEvent;
      const first = firsts.get(event.eventId);
      if (!first) {
        if (event.eventId !== null) firsts.set(event.eventId, event);
        return { event, record };
      }
      const conflict = conflictBetween(first, event);
      this.report[conflict ? 'conflicts' : 'duplicates']++;
      if (conflict) this.noteFault(record, `eventId ${conflict}`);
      return [];
    });
  }

  private compare({ event, record }: Replayed, rulesBefore: Hit[], rules: Hit[]): void {
    const [from, to] = [verdictOf(rulesBefore), verdictOf(rules)];
    if (from === to) return;
    const { changes, examples } = this.report;
    this.report.changed++;
    for (const change of changes) if (change.from === from && change.to === to) change.count++;

    const { userId, eventId, type } = event;
    const timestamp = formatTime(event.timestampMs);
    const index = examples.findLastIndex((example) => example.timestamp <= timestamp) + 1;
    examples.splice(index, 0, {
      at: placeOf(record),
      userId,
      eventId,
      type,
      timestamp,
      from,
      to,
      rulesBefore,
      rules,
    });
    if (examples.length > this.maxExamples) examples.pop();
  }

  private noteFault(record: Pick<PastRecord, 'partition' | 'place'>, message: string): void {
    if (this.report.faults.length < this.maxExamples)
      this.report.faults.push({ at: placeOf(record), message });
  }
}

/** Each event's hits: windows as they stood when it came, and absences as they stand after the last event. */
function replay(rules: RuleSet, replayed: readonly Replayed[], outcome: Outcome): Hit[][] {
  const timeline = new Timeline(rules);
  const unsettled = replayed.map(({ event }) => {
    timeline.add(event);
    return { event, hits: evaluate(rules, timeline, event) };
  });
  return unsettled.map(({ event, hits }) => {
    const settled = withoutFoundAbsences(rules, timeline, event, hits);
    outcome.decisions[verdictOf(settled)]++;
    for (const hit of settled) for (const rule of outcome.hits) if (rule.id === hit.id) rule.hits++;
    return settled;
  });
}

/** By record time, except that each partition keeps its order: a time counts as no earlier than those before it. */
function merged(records: readonly PastRecord[]): readonly PastRecord[] {
  if (records.every(({ partition }) => partition === records[0]?.partition)) return records;
  const latestMs = new Map<number | null, number>();
  return records
    .map((record) => {
      const ms = Math.max(record.timestampMs, latestMs.get(record.partition) ?? -Infinity);
      latestMs.set(record.partition, ms);
      return { record, ms };
    })
    .sort(
      (first, second) =>
        first.ms - second.ms || Number(first.record.partition) - Number(second.record.partition),
    )
    .map(({ record }) => record);
}

function emptyOutcome({ version, rules }: RuleSet): Outcome {
  return {
    version,
    decisions: { allow: 0, review: 0, block: 0 },
    hits: rules.map(({ id, action, shadow }) => ({ id, action, shadow, hits: 0 })),
  };
}

function placeOf({ partition, place }: Pick<PastRecord, 'partition' | 'place'>): string {
  return partition === null ? `line ${place}` : `partition ${partition} offset ${place}`;
}
