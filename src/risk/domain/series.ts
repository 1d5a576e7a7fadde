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

/** Values in order of time. A window costs only what has entered and left since the last one asked for. */
export class Series<Value> {
  private readonly times: number[] = [];
  private readonly values: Value[] = [];
  /** The tally holds the values from `start` up to but not including `end`. */
  private tally: Tally<Value> | undefined;
  private start = 0;
  private end = 0;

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
    if (index >= this.end) return;
    this.end++;
    if (index <= this.start) this.start++;
    else this.tally?.add(value);
  }

  count(afterMs: number, throughMs: number): number {
    return this.indexAfter(throughMs) - this.indexAfter(afterMs);
  }

  /** A series is always asked with the same kind of tally. */
  tallied<Kind extends Tally<Value>>(afterMs: number, throughMs: number, Empty: new () => Kind): Kind {
    const [start, end] = [this.indexAfter(afterMs), this.indexAfter(throughMs)];
    const sliding = Math.abs(start - this.start) + Math.abs(end - this.end);
    if (this.tally && sliding <= end - start) return this.slide(this.tally, start, end) as Kind;

    const fresh = new Empty();
    for (let index = start; index < end; index++) fresh.add(this.values[index] as Value);
    // A stray far from the rest must not cost the busy window its tally.
    if (!this.tally || 8 * (end - start) >= this.end - this.start || end === this.length)
      [this.tally, this.start, this.end] = [fresh, start, end];
    return fresh;
  }

  forgetThrough(ms: number): void {
    const count = this.indexAfter(ms);
    if (this.tally) this.slide(this.tally, Math.max(this.start, count), Math.max(this.end, count));
    this.times.splice(0, count);
    this.values.splice(0, count);
    this.start = Math.max(0, this.start - count);
    this.end = Math.max(0, this.end - count);
  }

  private slide(tally: Tally<Value>, start: number, end: number): Tally<Value> {
    const { values } = this;
    while (this.end < end) tally.add(values[this.end++] as Value);
    while (this.start > start) tally.add(values[--this.start] as Value);
    while (this.end > end) tally.remove(values[--this.end] as Value);
    while (this.start < start) tally.remove(values[this.start++] as Value);
    return tally;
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
