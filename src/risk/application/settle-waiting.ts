import { evaluate, verdictOf, withoutFoundAbsences } from '../domain/evaluate.js';
import { parseRiskEvent, type RiskEvent } from '../domain/risk-event.js';
import type { RuleSet } from '../domain/rule.js';
import type { Decision } from './decision.js';
import type { ReadBarrier } from './read-barrier.js';
import type { RiskStore } from './risk-store.js';
import type { Timelines } from './timelines.js';

const LOOK_INTERVAL_MS = 50;

export interface Step {
  readonly settled: readonly Decision[];
  /** Null if nothing waits. */
  readonly nextInMs: number | null;
}

/** Gives the waiting decisions their verdicts: after the grace, and once the group has read all that was sent by then. */
export class SettleWaiting {
  private dueBeforeMs: number | null = null;

  constructor(
    private readonly store: RiskStore,
    private readonly rules: RuleSet,
    private readonly timelines: Timelines,
    private readonly barrier: ReadBarrier,
    private readonly graceMs: number,
  ) {}

  async step(): Promise<Step> {
    if (this.dueBeforeMs !== null) {
      const settled = await this.settle(this.dueBeforeMs);
      if (settled.length > 0) return { settled, nextInMs: 0 };
      this.dueBeforeMs = null;
      return { settled, nextInMs: LOOK_INTERVAL_MS };
    }
    if (!this.barrier.isSet) {
      const waitedMs = await this.store.longestWaitMs();
      if (waitedMs === null || waitedMs < this.graceMs)
        return { settled: [], nextInMs: waitedMs === null ? null : this.graceMs - waitedMs };
    }
    const readMs = await this.barrier.passed();
    if (readMs !== null) this.dueBeforeMs = readMs - this.graceMs;
    return { settled: [], nextInMs: readMs === null ? LOOK_INTERVAL_MS : 0 };
  }

  private settle(dueBeforeMs: number): Promise<Decision[]> {
    const { rules } = this;
    return this.store.transaction(async (transaction) => {
      const waiting = await transaction.findWaiting(dueBeforeMs);
      if (waiting.length === 0) return [];
      const events = waiting.map(
        ({ decision, record }) => parseRiskEvent(record, decision.timestampMs) as RiskEvent,
      );

      return this.timelines.use(transaction, events, async (timelineOf) => {
        const decisions = waiting.map(({ decision }, index): Decision => {
          const [event, timeline] = [events[index] as RiskEvent, timelineOf(decision.userId)];
          // A decision comes from one version of the rules, never from two.
          const hits =
            decision.rulesVersion === rules.version
              ? withoutFoundAbsences(rules, timeline, event, decision.hits)
              : evaluate(rules, timeline, event);
          return {
            ...decision,
            hits,
            verdict: verdictOf(hits),
            rulesVersion: rules.version,
            decidedAtMs: Date.now(),
          };
        });
        await transaction.settle(decisions);
        return decisions;
      });
    });
  }
}
