import { Random } from '../../../bench/workload/random.js';
import { accountIdOf, AccountScript, type ScriptedRecord } from './account-script.js';

const HOT_ACCOUNTS = 12;
const HOT_SHARE = 0.2;
const LATE_SHARE = 0.04;
const LONGEST_DELAY_MOVES = 50_000;
const EVENTS_PER_ACCOUNT = 200;

export interface WorkloadShape {
  readonly seed: number;
  readonly events: number;
  readonly accounts?: number;
}

export interface Outgoing {
  readonly record: ScriptedRecord;
  readonly key: string | null;
}

/** Interleaves the accounts' scripts into one stream, with some records late and some wrongly keyed. */
export class Workload {
  readonly accounts: number;
  eventsMade = 0;
  private readonly random: Random;
  private readonly scripts = new Map<number, { script: AccountScript; moves: number }>();
  /** By the move at which they are due. */
  private readonly late = new Map<number, ScriptedRecord[]>();
  private moves = 0;

  constructor(readonly shape: WorkloadShape) {
    this.accounts = shape.accounts ?? Math.ceil(shape.events / EVENTS_PER_ACCOUNT);
    this.random = new Random(shape.seed);
  }

  get eventsLeft() {
    return Math.max(0, this.shape.events - this.eventsMade);
  }

  /** The records that go out with about this many more events. The order does not depend on the counts. */
  take(events: number): Outgoing[] {
    const outgoing: Outgoing[] = [];
    const emit = (record: ScriptedRecord) => outgoing.push({ record, key: this.keyOf(record) });
    const goal = this.eventsMade + Math.min(events, this.eventsLeft);
    while (this.eventsMade < goal) {
      for (const record of this.move()) {
        if (this.random.fraction() < LATE_SHARE) this.holdBack(record);
        else emit(record);
      }
      this.late.get(this.moves)?.forEach(emit);
      this.late.delete(this.moves);
    }
    if (this.eventsLeft === 0) {
      for (const records of this.late.values()) records.forEach(emit);
      this.late.clear();
    }
    return outgoing;
  }

  /** An account that is likely to be busy now. New ones keep appearing, so that instances race to create them. */
  pickAccount(random: Random) {
    if (random.fraction() < HOT_SHARE) return random.below(Math.min(HOT_ACCOUNTS, this.accounts));
    const opened = this.accounts * Math.min(1, 0.1 + this.eventsMade / this.shape.events);
    return Math.floor(opened * Math.sqrt(random.fraction()));
  }

  /** The account's records so far, made again from the seed. */
  recordsOf(account: number): ScriptedRecord[] {
    const script = new AccountScript(this.shape.seed, account);
    const records: ScriptedRecord[] = [];
    for (let left = this.movesOf(account); left > 0; left--) records.push(...script.move());
    return records;
  }

  movesOf(account: number) {
    return this.scripts.get(account)?.moves ?? 0;
  }

  private move() {
    const account = this.pickAccount(this.random);
    const state = this.scripts.get(account) ?? {
      script: new AccountScript(this.shape.seed, account),
      moves: 0,
    };
    this.scripts.set(account, state);
    const before = state.script.events;
    const records = state.script.move();
    this.eventsMade += state.script.events - before;
    state.moves++;
    this.moves++;
    return records;
  }

  /** Short and long delays are equally common by order of magnitude; a long one parks thousands of events. */
  private holdBack(record: ScriptedRecord) {
    const longest = Math.min(LONGEST_DELAY_MOVES, this.shape.events / 5);
    const due = this.moves + Math.ceil(longest ** this.random.fraction());
    this.late.set(due, [...(this.late.get(due) ?? []), record]);
  }

  /** A quarter of the accounts, hot ones among them, are spread over all partitions. */
  private keyOf({ account }: ScriptedRecord) {
    if (account % 4 !== 0 || this.random.below(2)) return accountIdOf(account);
    return this.random.below(4) ? null : `stranger-${this.random.below(100)}`;
  }
}
