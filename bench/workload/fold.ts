import type { BenchEvent } from './workload.js';

export interface Balance {
  balanceMinor: number;
  sequence: number;
}

export interface StoredLedger {
  readonly accounts: ReadonlyMap<string, Balance>;
  readonly entries: number;
}

/** What the event adds to the balance if it is posted. */
export function changeOf({ type, amountMinor }: BenchEvent): number {
  return type === 'credit' ? amountMinor : -amountMinor;
}

/** What a ledger must hold after some events, worked out with none of the product's code. */
export class Fold {
  readonly accounts = new Map<string, Balance>();
  entries = 0;

  /** Says whether the event was posted, not declined. */
  apply(event: BenchEvent): boolean {
    const { accountId, sequence, type, amountMinor } = event;
    let account = this.accounts.get(accountId);
    if (!account) this.accounts.set(accountId, (account = { balanceMinor: 0, sequence: 0 }));
    this.entries++;
    if (sequence !== 'none') account.sequence = sequence;
    if (type === 'debit' && amountMinor > account.balanceMinor) return false;
    account.balanceMinor += changeOf(event);
    return true;
  }

  /** Applies the events as they go by, so that millions need be neither kept nor generated twice. */
  *passing(events: Iterable<BenchEvent>): Generator<BenchEvent> {
    for (const event of events) {
      this.apply(event);
      yield event;
    }
  }

  assertMatches(stored: StoredLedger): void {
    if (stored.entries !== this.entries || stored.accounts.size !== this.accounts.size) {
      throw new Error(
        `The ledger has ${stored.entries} entries in ${stored.accounts.size} accounts, ` +
          `not ${this.entries} in ${this.accounts.size}.`,
      );
    }
    for (const [accountId, expected] of this.accounts) {
      const actual = stored.accounts.get(accountId);
      if (actual?.balanceMinor === expected.balanceMinor && actual.sequence === expected.sequence) continue;
      throw new Error(`${accountId} is ${JSON.stringify(actual)}, not ${JSON.stringify(expected)}.`);
    }
  }
}
