import type { AccountEvent } from '../domain/account-event.js';
import type { Account } from '../domain/account.js';
import type { EventIdKey, LedgerTransaction, SequenceRange } from './ledger-store.js';

/** Parked events that one transaction applies beyond those in its batch's own reach. */
const DRAIN_BUDGET = 10_000;
/** Most gaps are short, so an account gets only this much of the budget until a drain proves long. */
const FIRST_DRAIN_STEP = 64;

/** Loads into each account the stored events that its arrivals may meet, and those they may set free. */
export async function recall(
  transaction: LedgerTransaction,
  accounts: ReadonlyMap<string, Account>,
  events: readonly AccountEvent[],
): Promise<void> {
  const entryRanges = new Ranges();
  const entryIds: EventIdKey[] = [];
  const parkedRanges = new Ranges();
  const parkedIds: EventIdKey[] = [];
  const accountOf = ({ accountId }: AccountEvent): Account => accounts.get(accountId) as Account;
  const checkForReuse = ({ accountId, eventId }: AccountEvent): void => {
    if (eventId !== null && !transaction.detectsReusedEventIds) entryIds.push({ accountId, eventId });
  };

  planDrains(accounts, events, parkedRanges);
  for (const event of events) {
    const { stored, parking } = accountOf(event);
    const { accountId, sequence } = event;
    if (stored === null) continue;
    if (sequence === null) {
      entryIds.push(event as EventIdKey);
      if (stored.parkedEvents > 0) parkedIds.push(event as EventIdKey);
    } else if (sequence <= stored.sequence) {
      entryRanges.add(accountId, sequence, sequence);
    } else {
      checkForReuse(event);
      if (stored.parkedEvents > 0 && sequence > parking.loadedThrough)
        parkedRanges.add(accountId, sequence, sequence);
    }
  }

  for (const arrival of await transaction.findParked(parkedRanges.all, parkedIds)) {
    accountOf(arrival.event).parking.recall(arrival);
    checkForReuse(arrival.event);
  }
  for (const { event, ownsEventId } of await transaction.findEntered(entryRanges.all, entryIds)) {
    accountOf(event).history.add(event, ownsEventId);
  }
}

/** Shares the budget among the accounts whose gap has closed, or closes in this batch. */
function planDrains(
  accounts: ReadonlyMap<string, Account>,
  events: readonly AccountEvent[],
  ranges: Ranges,
): void {
  const waiting = new Map<string, { account: Account; next: number; arrivals: number; moves: boolean }>();
  for (const account of accounts.values()) {
    const { stored } = account;
    if (stored && stored.parkedEvents > 0) {
      waiting.set(account.id, { account, next: stored.sequence + 1, arrivals: 0, moves: stored.draining });
    }
  }
  if (waiting.size === 0) return;

  for (const { accountId, sequence } of events) {
    const plan = waiting.get(accountId);
    if (!plan) continue;
    plan.arrivals++;
    plan.moves ||= sequence === plan.next;
  }
  const moving = [...waiting.values()].filter(({ moves }) => moves);
  const share = Math.ceil(DRAIN_BUDGET / moving.length);
  for (const { account, next, arrivals } of moving) {
    const last = next + arrivals + (account.stored?.draining ? share : Math.min(share, FIRST_DRAIN_STEP));
    account.parking.loadedThrough = last;
    ranges.add(account.id, next, last);
  }
}

/** Joins an account's consecutive numbers, so that a replay costs one index scan per account. */
class Ranges {
  readonly all: SequenceRange[] = [];
  private readonly latest = new Map<string, { accountId: string; first: number; last: number }>();

  add(accountId: string, first: number, last: number): void {
    const latest = this.latest.get(accountId);
    if (latest && first >= latest.first && first <= latest.last + 1) {
      latest.last = Math.max(latest.last, last);
    } else {
      const range = { accountId, first, last };
      this.latest.set(accountId, range);
      this.all.push(range);
    }
  }
}
