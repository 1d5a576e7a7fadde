import type { AccountState } from './account.js';
import { type Entry, type Place, placeAfter, START } from './entry.js';
import { type Funds, NO_FUNDS, post } from './funds.js';

/** Works one account out again from its entries, and notes the first place where what is stored differs. */
export class Recount {
  private funds: Funds = NO_FUNDS;
  private place: Place = START;
  private difference: string | null = null;

  constructor(readonly accountId: string) {}

  /** Entries come in the order applied. */
  add(entry: Entry, reusesEventId: boolean): void {
    if (this.difference !== null) return;
    const { sequence, ordinal } = (this.place = placeAfter(this.place, entry.event));
    const result = post(this.funds, entry.event, reusesEventId);
    const reason = typeof result === 'string' ? result : null;
    if (typeof result !== 'string') this.funds = result;

    const name = ordinal === 0 ? `entry ${sequence}` : `unnumbered entry ${ordinal} after ${sequence}`;
    if (entry.sequence !== sequence || entry.ordinal !== ordinal) this.difference = `${name} is missing`;
    this.compare(`the outcome of ${name}`, entry.reason ?? 'posted', reason ?? 'posted');
    this.compare(`the balance after ${name}`, entry.balanceAfterMinor, this.funds.balanceMinor);
  }

  /** Null if the account is what its entries and parked events say. */
  differenceFrom(
    stored: AccountState | null,
    parked: { count: number; lowest: number | null },
  ): string | null {
    if (!stored) return 'it has events, but no row in accounts';
    this.compare('the balance', stored.balanceMinor, this.funds.balanceMinor);
    this.compare('the currency', stored.currency, this.funds.currency);
    this.compare('the sequence', stored.sequence, this.place.sequence);
    this.compare('the count of unnumbered entries since the last number', stored.ordinal, this.place.ordinal);
    this.compare('the count of parked events', stored.parkedEvents, parked.count);
    if (parked.lowest !== null && parked.lowest <= stored.sequence + (stored.draining ? 0 : 1)) {
      this.difference ??= `event ${parked.lowest} is parked, with no gap before it`;
    }
    return this.difference;
  }

  private compare<T extends string | number | bigint | null>(what: string, stored: T, recounted: T): void {
    if (stored !== recounted)
      this.difference ??= `${what} is ${String(stored)}, and should be ${String(recounted)}`;
  }
}
