import { Series, type Tally } from './series.js';

/** What an event leaves in a window: an amount to sum, a value to tell apart, or only that it happened. */
export type Trace = bigint | string | null;

/** One user's traces, in numbered slots. Spans of time are (afterMs, throughMs]. */
export interface Traces {
  readonly size: number;
  /** An estimate, without the traces' own texts. */
  readonly bytes: number;
  insert(slot: number, ms: number, trace: Trace): void;
  count(slot: number, afterMs: number, throughMs: number): number;
  tallied<Kind extends Tally<never>>(
    slot: number,
    afterMs: number,
    throughMs: number,
    Empty: new () => Kind,
  ): Kind;
  forget(throughMsOf: (slot: number) => number): void;
}

/** A slot, a time and a trace. */
const CELLS = 3;

/** One flat list, which is scanned. Most users have a few traces, and there may be millions of users. */
export class FewTraces implements Traces {
  private cells: (number | Trace)[] = [];
  /** Times count from here, since V8 stores a small integer in place and a larger number as an object. */
  private baseMs = 0;

  get size(): number {
    return this.cells.length / CELLS;
  }

  get bytes(): number {
    return 104 + 36 * this.size;
  }

  insert(slot: number, ms: number, trace: Trace): void {
    if (this.cells.length === 0) this.baseMs = ms;
    // Unlike push, this leaves no spare room.
    this.cells = this.cells.concat([slot, ms - this.baseMs, trace]);
  }

  count(slot: number, afterMs: number, throughMs: number): number {
    let count = 0;
    for (let at = 0; at < this.cells.length; at += CELLS)
      if (this.isIn(at, slot, afterMs, throughMs)) count++;
    return count;
  }

  tallied<Kind extends Tally<never>>(
    slot: number,
    afterMs: number,
    throughMs: number,
    Empty: new () => Kind,
  ): Kind {
    const tally = new Empty();
    for (let at = 0; at < this.cells.length; at += CELLS)
      if (this.isIn(at, slot, afterMs, throughMs)) tally.add(this.cells[at + 2] as never);
    return tally;
  }

  forget(throughMsOf: (slot: number) => number): void {
    const { cells } = this;
    let kept = 0;
    for (let at = 0; at < cells.length; at += CELLS) {
      if (this.timeAt(at) <= throughMsOf(cells[at] as number)) continue;
      for (let cell = at; cell < at + CELLS; cell++) cells[kept++] = cells[cell] as Trace;
    }
    if (kept < cells.length) this.cells = cells.slice(0, kept);
  }

  asMany(): ManyTraces {
    const { cells } = this;
    const many = new ManyTraces();
    for (let at = 0; at < cells.length; at += CELLS)
      many.insert(cells[at] as number, this.timeAt(at), cells[at + 2] as Trace);
    return many;
  }

  private isIn(at: number, slot: number, afterMs: number, throughMs: number): boolean {
    return this.cells[at] === slot && this.timeAt(at) > afterMs && this.timeAt(at) <= throughMs;
  }

  private timeAt(at: number): number {
    return this.baseMs + (this.cells[at + 1] as number);
  }
}

/** A series for each slot, so that a busy user's event costs no more than another's. */
export class ManyTraces implements Traces {
  private readonly series = new Map<number, Series<Trace>>();

  get size(): number {
    let size = 0;
    for (const { length } of this.series.values()) size += length;
    return size;
  }

  get bytes(): number {
    return 500 * (1 + this.series.size) + 40 * this.size;
  }

  insert(slot: number, ms: number, trace: Trace): void {
    let series = this.series.get(slot);
    if (!series) this.series.set(slot, (series = new Series()));
    series.insert(ms, trace);
  }

  count(slot: number, afterMs: number, throughMs: number): number {
    return this.series.get(slot)?.count(afterMs, throughMs) ?? 0;
  }

  tallied<Kind extends Tally<never>>(
    slot: number,
    afterMs: number,
    throughMs: number,
    Empty: new () => Kind,
  ): Kind {
    const series = this.series.get(slot) as Series<never> | undefined;
    return series?.tallied(afterMs, throughMs, Empty) ?? new Empty();
  }

  forget(throughMsOf: (slot: number) => number): void {
    for (const [slot, series] of this.series) series.forgetThrough(throughMsOf(slot));
  }
}
