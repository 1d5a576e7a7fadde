import type { AccountState } from './account.js';
import { Book, hasNumberedEntries, NO_ENTRIES, type Standing } from './book.js';
import { type Entry, placeKey } from './entry.js';
import type { Target } from './funds.js';
import { heldBy } from './hold.js';

/** An entry, with what the entries before it say of the ids that it names. */
export interface Evidence {
  readonly entry: Entry;
  readonly reusesEventId: boolean;
  readonly holdWasPlaced: boolean;
  readonly target: Target | undefined;
}

/** What is stored of an account beside its entries. */
export interface StoredAccount {
  readonly state: AccountState | null;
  readonly parked: { readonly count: number; readonly lowest: number | null };
  /** What remains of each open hold, by id. */
  readonly holds: ReadonlyMap<string, bigint>;
  readonly wrongCheckpoints: number;
}

const STANDING_WORDS: Record<keyof Standing, string> = {
  balanceMinor: 'the balance',
  currency: 'the currency',
  sequence: 'the sequence',
  ordinal: 'the count of unnumbered entries since the last number',
  overdraftMinor: 'the overdraft',
  heldMinor: 'the amount held',
  frozen: 'the freeze',
  openedSequence: 'the sequence of the open',
  driftMinor: 'the drift',
  entryCount: 'the count of entries',
};

/** Works one account out again from its entries, and notes the first place where what is stored differs. */
export class Recount {
  private readonly book = new Book(NO_ENTRIES, new Map());
  private difference: string | null = null;

  constructor(readonly accountId: string) {}

  /** Entries come in the order applied. */
  add({ entry, reusesEventId, holdWasPlaced, target }: Evidence): void {
    if (this.difference !== null) return;
    const { holds, standing } = this.book;
    const { type, holdId } = entry.event;
    if (type === 'open' && hasNumberedEntries(standing)) this.difference = 'an open follows numbered entries';

    // Closed holds are not kept between entries, or memory would grow with the account's history.
    if (holdId !== null && holdWasPlaced && !holds.has(holdId)) holds.set(holdId, 'closed');
    const due = this.book.enter(entry, reusesEventId, target);
    if (holdId !== null && holds.get(holdId) === 'closed') holds.delete(holdId);

    const { sequence, ordinal } = due;
    const name = ordinal === 0 ? `entry ${sequence}` : `unnumbered entry ${ordinal} after ${sequence}`;
    if (entry.sequence !== sequence || entry.ordinal !== ordinal) this.difference ??= `${name} is missing`;
    this.compare(`the outcome of ${name}`, entry.reason ?? 'posted', due.reason ?? 'posted');
    this.compare(`the balance after ${name}`, entry.balanceAfterMinor, due.balanceAfterMinor);
    this.compare(`the change of ${name}`, entry.changeMinor, due.changeMinor);
    this.compare(`the mark of drift on ${name}`, entry.driftChanged, due.driftChanged);
    this.compare(
      `the entry that ${name} reverses`,
      entry.reversed && placeKey(entry.reversed),
      due.reversed && placeKey(due.reversed),
    );
  }

  /** Null if the account is what its entries and parked events say. */
  differenceFrom({ state, parked, holds, wrongCheckpoints }: StoredAccount): string | null {
    if (!state) return 'it has events, but no row in accounts';
    for (const [key, words] of Object.entries(STANDING_WORDS) as [keyof Standing, string][]) {
      this.compare(words, state[key], this.book.standing[key]);
    }
    this.compare('the count of open holds', holds.size, this.book.holds.size);
    for (const [holdId, hold] of this.book.holds) {
      this.compare(`what remains of hold ${JSON.stringify(holdId)}`, holds.get(holdId) ?? null, heldBy(hold));
    }
    this.compare('the count of parked events', state.parkedEvents, parked.count);
    if (parked.lowest !== null && parked.lowest <= state.sequence + (state.draining ? 0 : 1)) {
      this.difference ??= `event ${parked.lowest} is parked, with no gap before it`;
    }
    this.compare('the count of wrong or missing checkpoints', wrongCheckpoints, 0);
    return this.difference;
  }

  private compare<T extends Standing[keyof Standing]>(what: string, stored: T, recounted: T): void {
    if (stored !== recounted)
      this.difference ??= `${what} is ${String(stored)}, and should be ${String(recounted)}`;
  }
}
