import { changeOf } from './fold.js';
import { Random } from './random.js';
import { type BenchEvent, FIRST_EVENT_MS, Workload } from './workload.js';

const MINUTE_MS = 60_000;
const BACKDATED_SHARE = 0.05;

/** One account that posts an entry each minute, some of them backdated to any earlier minute. */
export class DatedAccount {
  /** What was posted with each minute as its time. */
  private readonly changes: Float64Array;
  private balances: Float64Array | undefined;

  constructor(
    readonly accountId: string,
    readonly entries: number,
    private readonly seed: number,
  ) {
    this.changes = new Float64Array(entries);
  }

  /** To be taken once, and before any balance is asked for. */
  *events(): Generator<BenchEvent> {
    const { accountId, seed } = this;
    const workload = new Workload({ seed, accounts: 1 });
    const random = new Random(seed + 1);
    for (let now = 0, balanceMinor = 0; now < this.entries; now++) {
      const drawn = workload.next();
      const minute = random.fraction() < BACKDATED_SHARE ? random.below(now) : now;
      // None is declined, so that each is a line of the statement.
      const type = drawn.amountMinor > balanceMinor ? 'credit' : drawn.type;
      const event = { ...drawn, accountId, type, occurredAt: timeOf(minute) };
      balanceMinor += changeOf(event);
      this.changes[minute]! += changeOf(event);
      yield event;
    }
  }

  balanceAt(minute: number): number {
    let sum = 0;
    this.balances ??= this.changes.map((change) => (sum += change));
    return this.balances[minute]!;
  }
}

export function timeOf(minute: number): string {
  return new Date(FIRST_EVENT_MS + minute * MINUTE_MS).toISOString();
}
