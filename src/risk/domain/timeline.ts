import { meetsAll } from './condition.js';
import { fieldOf, type RiskEvent } from './risk-event.js';
import type { RuleSet, Window } from './rule.js';
import { Distinct, Series, Sum } from './series.js';

const BYTES_PER_SERIES = 400;
const BYTES_PER_VALUE = 40;

type Value = bigint | string | null;

/** What the rules need to know of one user's past. Events may be added in any order of time. */
export class Timeline {
  /** For each window one series or, for a sum, one for each currency. */
  private readonly series = new Map<number | string, Series<Value>>();
  private valuesAdded = 0;
  private textBytes = 0;

  /** It is complete for times after `afterMs`. */
  constructor(
    private readonly rules: RuleSet,
    public afterMs = -Infinity,
  ) {}

  get size(): number {
    let size = 0;
    for (const { length } of this.series.values()) size += length;
    return size;
  }

  /** An estimate. */
  get bytes(): number {
    const bytesPerValue = BYTES_PER_VALUE + this.textBytes / (this.valuesAdded || 1);
    return Math.ceil(BYTES_PER_SERIES * (1 + this.series.size) + bytesPerValue * this.size);
  }

  add(event: RiskEvent): void {
    for (const window of this.rules.windows) {
      const value = meetsAll(event, window.where) ? valueFor(window, event) : undefined;
      if (value === undefined) continue;
      const key = this.keyOf(window, event);
      let series = this.series.get(key);
      if (!series) this.series.set(key, (series = new Series()));
      series.insert(event.timestampMs, value);
      this.valuesAdded++;
      if (typeof value === 'string') this.textBytes += 2 * value.length;
    }
  }

  count(window: Window, at: RiskEvent): number {
    return this.seriesOf(window, at)?.count(at.timestampMs - window.withinMs, at.timestampMs) ?? 0;
  }

  /** In the event's own currency. */
  sum(window: Window, at: RiskEvent): bigint {
    const series = this.seriesOf<bigint>(window, at);
    return series?.tallied(at.timestampMs - window.withinMs, at.timestampMs, Sum).totalMinor ?? 0n;
  }

  distinct(window: Window, at: RiskEvent): number {
    const series = this.seriesOf<string>(window, at);
    return series?.tallied(at.timestampMs - window.withinMs, at.timestampMs, Distinct).counts.size ?? 0;
  }

  forgetThrough(ms: number): void {
    for (const series of this.series.values()) series.forgetThrough(ms);
    this.afterMs = Math.max(this.afterMs, ms);
  }

  private seriesOf<Kind extends Value>(window: Window, at: RiskEvent): Series<Kind> | undefined {
    return this.series.get(this.keyOf(window, at)) as Series<Kind> | undefined;
  }

  private keyOf(window: Window, { currency }: RiskEvent): number | string {
    const index = this.rules.windows.indexOf(window);
    return window.kind === 'sum' ? `${index} ${String(currency)}` : index;
  }
}

/** Undefined if the event adds nothing to the window. */
function valueFor(window: Window, event: RiskEvent): Value | undefined {
  if (window.kind === 'distinct') return fieldOf(event, window.field) ?? undefined;
  if (window.kind !== 'sum') return null;
  return window.aboveMinor.has(event.currency ?? '') ? (event.amountMinor ?? undefined) : undefined;
}
