/** A figure over a run of values, which can follow that run as it slides. */
export interface Tally<Value> {
  add(value: Value): void;
  remove(value: Value): void;
}

export class Sum implements Tally<bigint> {
  totalMinor = 0n;

  add(amountMinor: bigint): void {
    this.totalMinor += amountMinor;
  }

  remove(amountMinor: bigint): void {
    this.totalMinor -= amountMinor;
  }
}

export class Distinct implements Tally<string> {
  readonly counts = new Map<string, number>();

  add(value: string): void {
    this.counts.set(value, (this.counts.get(value) ?? 0) + 1);
  }

  remove(value: string): void {
    const count = this.counts.get(value) as number;
    if (count === 1) this.counts.delete(value);
    else this.counts.set(value, count - 1);
  }
}

/** A shorter run is quick to tally again. So a stray far from the rest never costs a busy window its tally. */
const SHORTEST_KEPT_RUN = 8;
/** More than one, since a user's events may come from clocks that are far apart. */
const KEPT_RUNS = 3;

/** The tally holds the values from `start` up to but not including `end`. */
interface Run<Value> {
  readonly tally: Tally<Value>;
  start: number;
  end: number;
}

/** Values in order of time. A window costs only what has entered and left since a nearby one was asked for. */
export class Series<Value> {
  private readonly times: number[] = [];
  private readonly values: Value[] = [];
  /** The last used comes first. */
  private readonly runs: Run<Value>[] = [];

  get length(): number {
    return this.times.length;
  }

  insert(ms: number, value: Value): void {
    const index = this.indexAfter(ms);
    if (index === this.length) {
      this.times.push(ms);
      this.values.push(value);
      return;
    }
    this.times.splice(index, 0, ms);
    this.values.splice(index, 0, value);
    for (const run of this.runs) {
      if (index >= run.end) continue;
      run.end++;
      if (index <= run.start) run.start++;
      else run.tally.add(value);
    }
  }

  count(afterMs: number, throughMs: number): number {
    return this.indexAfter(throughMs) - this.indexAfter(afterMs);
  }

  /** A series is always asked with the same kind of tally. */
  tallied<Kind extends Tally<Value>>(afterMs: number, throughMs: number, Empty: new () => Kind): Kind {
    const { runs } = this;
    const [start, end] = [this.indexAfter(afterMs), this.indexAfter(throughMs)];
    const near = runs.find((run) => Math.abs(start - run.start) + Math.abs(end - run.end) <= end - start);
    const run = near ?? { tally: new Empty(), start, end: start };
    this.slide(run, start, end);
    if (run !== runs[0] && end - start >= SHORTEST_KEPT_RUN) {
      runs.splice(near ? runs.indexOf(near) : KEPT_RUNS - 1, 1);
      runs.unshift(run);
    }
    return run.tally as Kind;
  }

  forgetThrough(ms: number): void {
    const count = this.indexAfter(ms);
    for (const run of this.runs) {
      this.slide(run, Math.max(run.start, count), Math.max(run.end, count));
      run.start -= count;
      run.end -= count;
    }
    this.times.splice(0, count);
    this.values.splice(0, count);
  }

  private slide(run: Run<Value>, start: number, end: number): void {
    const { values } = this;
    const { tally } = run;
    while (run.end < end) tally.add(values[run.end++] as Value);
    while (run.start > start) tally.add(values[--run.start] as Value);
    while (run.end > end) tally.remove(values[--run.end] as Value);
    while (run.start < start) tally.remove(values[run.start++] as Value);
  }

  /** That of the first value later than `ms`. */
  private indexAfter(ms: number): number {
    let [low, high] = [0, this.times.length];
    if ((this.times[high - 1] ?? ms) <= ms) return high;
    while (low < high) {
      const middle = (low + high) >>> 1;
      if ((this.times[middle] as number) <= ms) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}
