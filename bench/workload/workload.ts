import { Random } from './random.js';

export interface BenchEvent {
  readonly accountId: string;
  readonly sequence: number | 'none';
  readonly type: 'credit' | 'debit';
  readonly amountMinor: number;
  readonly currency: string;
  readonly eventId: string;
  readonly occurredAt: string;
  readonly reference: string;
}

export interface WorkloadShape {
  readonly seed: number;
  readonly accounts: number;
  readonly accountPrefix?: string;
  /** Zipf-like: of 10,000 accounts, the busiest gets 7.5% of the events and the busiest hundred get half. */
  readonly skewed?: boolean;
  readonly unnumbered?: boolean;
}

export const FIRST_EVENT_MS = Date.UTC(2025, 0, 1);
const LARGEST_CREDIT_MINOR = 200_000;
const DEBIT_SHARE = 0.5;
const OVERDRAWN_SHARE_OF_DEBITS = 0.02;

/**
 * An endless, repeatable stream of events for accounts picked at random. A debit spends a part of what earlier
 * credits left, and a few ask for more than that, so applying events out of order gives other balances.
 */
export class Workload {
  private readonly random: Random;
  private readonly sequences: Float64Array;
  private readonly funds: Float64Array;
  private count = 0;

  constructor(private readonly shape: WorkloadShape) {
    this.random = new Random(shape.seed);
    this.sequences = new Float64Array(shape.accounts);
    this.funds = new Float64Array(shape.accounts);
  }

  next(): BenchEvent {
    const { random } = this;
    const { accounts, accountPrefix = 'account', skewed, unnumbered } = this.shape;
    const account = skewed ? Math.floor((accounts + 1) ** random.fraction()) - 1 : random.below(accounts);
    const funds = this.funds[account]!;
    const isDebit = funds > 0 && random.fraction() < DEBIT_SHARE;
    const isOverdrawn = isDebit && random.fraction() < OVERDRAWN_SHARE_OF_DEBITS;
    const amountMinor = 1 + random.below(isDebit ? funds : LARGEST_CREDIT_MINOR) + (isOverdrawn ? funds : 0);
    if (!isOverdrawn) this.funds[account] = funds + (isDebit ? -amountMinor : amountMinor);
    this.count++;
    return {
      accountId: `${accountPrefix}-${String(account).padStart(7, '0')}`,
      sequence: unnumbered ? 'none' : ++this.sequences[account]!,
      type: isDebit ? 'debit' : 'credit',
      amountMinor,
      currency: 'BRL',
      eventId: random.uuid(),
      occurredAt: new Date(FIRST_EVENT_MS + this.count).toISOString(),
      reference: `Transfer ${this.count}`,
    };
  }

  *take(count: number): Generator<BenchEvent> {
    for (let taken = 0; taken < count; taken++) yield this.next();
  }
}
