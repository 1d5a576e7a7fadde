import { meetsAll } from './condition.js';
import { fieldOf, type RiskEvent } from './risk-event.js';
import type { RuleSet, Window } from './rule.js';
import { Distinct, Sum } from './series.js';
import { FewTraces, type Trace, type Traces } from './traces.js';

const MOST_SCANNED = 32;
const OWN_BYTES = 80;

/** What the rules need to know of one user's past. Events may be added in any order of time. */
export class Timeline {
  private traces: Traces = new FewTraces();
  private tracesAdded = 0;
  private textBytes = 0;

  /** It keeps only what events at or after `fromMs` need. */
  constructor(
    private readonly rules: RuleSet,
    public fromMs = -Infinity,
  ) {}

  /** An estimate. */
  get bytes(): number {
    const { bytes, size } = this.traces;
    return OWN_BYTES + bytes + Math.ceil((size * this.textBytes) / (this.tracesAdded || 1));
  }

  add(event: RiskEvent): void {
    for (const window of this.rules.windows) {
      if (event.timestampMs <= this.fromMs - window.withinMs || !meetsAll(event, window.where)) continue;
      const trace = traceIn(window, event);
      if (trace === undefined) continue;
      this.traces.insert(this.rules.slotOf(window, event.currency), event.timestampMs, trace);
      this.tracesAdded++;
      if (typeof trace === 'string') this.textBytes += 2 * trace.length;
    }
    if (this.traces instanceof FewTraces && this.traces.size > MOST_SCANNED)
      this.traces = this.traces.asMany();
  }

  count(window: Window, { timestampMs }: RiskEvent): number {
    return this.traces.count(this.rules.slotOf(window, null), timestampMs - window.withinMs, timestampMs);
  }

  /** In the event's own currency. */
  sum(window: Window, { timestampMs, currency }: RiskEvent): bigint {
    const slot = this.rules.slotOf(window, currency);
    return this.traces.tallied(slot, timestampMs - window.withinMs, timestampMs, Sum).totalMinor;
  }

  distinct(window: Window, { timestampMs }: RiskEvent): number {
    const slot = this.rules.slotOf(window, null);
    return this.traces.tallied(slot, timestampMs - window.withinMs, timestampMs, Distinct).counts.size;
  }

  /** Forgets what only events before `fromMs` would need. */
  advanceTo(fromMs: number): void {
    this.traces.forget((slot) => fromMs - this.rules.windowOf(slot).withinMs);
    this.fromMs = Math.max(this.fromMs, fromMs);
  }
}

/** Undefined if the event adds nothing to the window. */
function traceIn(window: Window, event: RiskEvent): Trace | undefined {
  if (window.kind === 'distinct') return fieldOf(event, window.field) ?? undefined;
  if (window.kind !== 'sum') return null;
  return window.aboveMinor.has(event.currency ?? '') ? (event.amountMinor ?? undefined) : undefined;
}
