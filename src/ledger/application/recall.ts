import type { Pace } from '../../kernel/pace.js';
import type { AccountEvent, Arrival } from '../domain/account-event.js';
import type { AccountState, Recalled } from '../domain/account.js';
import type { EnteredEvent } from '../domain/history.js';
import type { ReadArrival } from './decode.js';
import type { EventIdKey, LedgerTransaction, SequenceRange } from './ledger-store.js';

/** Parked events that one transaction applies beyond those in its batch's own reach. */
const DRAIN_BUDGET = 10_000;
/** Most gaps are short, so an account gets only this much of the budget until a drain proves long. */
const FIRST_DRAIN_STEP = 64;

/** Everything that one account's decisions need. */
export interface Dossier extends Recalled {
  readonly arrivals: readonly ReadArrival[];
  entered?: EnteredEvent[];
  parked?: Arrival[];
  parkedKnownThrough: number;
}

/** Finds for each account the stored events that its arrivals may meet, and those they may set free. */
export async function recall(
  transaction: LedgerTransaction,
  locked: readonly AccountState[],
  arrivalsByAccount: ReadonlyMap<string, readonly ReadArrival[]>,
  pace: Pace,
): Promise<Iterable<Dossier>> {
  const states = new Map<string, AccountState>();
  for (const state of locked) states.set(state.accountId, state);
  const dossiers = new Map<string, Dossier>();
  for (const [accountId, arrivals] of arrivalsByAccount) {
    const stored = states.get(accountId) ?? null;
    // Unless a drain is unfinished, the next number is known not to be parked.
    const parkedKnownThrough = (stored?.sequence ?? 0) + (stored?.draining ? 0 : 1);
    dossiers.set(accountId, { accountId, stored, arrivals, parkedKnownThrough });
  }
  const dossierOf = ({ accountId }: { accountId: string }): Dossier => dossiers.get(accountId) as Dossier;

  const entered = new Wanted();
  const parked = new Wanted();
  const checkForReuse = (event: AccountEvent): void => {
    if (!transaction.detectsReusedEventIds) entered.eventId(event);
  };
  const drainShare = Math.ceil(DRAIN_BUDGET / locked.filter(({ parkedEvents }) => parkedEvents > 0).length);

  for (const stored of locked) {
    const dossier = dossierOf(stored);
    const { accountId, arrivals } = dossier;
    const hasParked = stored.parkedEvents > 0;
    const next = stored.sequence + 1;
    if (stored.draining || (hasParked && arrivals.some(({ event }) => event.sequence === next))) {
      const step = stored.draining ? drainShare : Math.min(drainShare, FIRST_DRAIN_STEP);
      dossier.parkedKnownThrough = next + arrivals.length + step;
      parked.range(accountId, next, dossier.parkedKnownThrough);
    }
    for (const { event } of arrivals) {
      if (pace.step()) await pace.pause();
      const { sequence } = event;
      if (sequence === null) {
        entered.eventId(event);
        if (hasParked) parked.eventId(event);
      } else if (sequence < next) {
        entered.range(accountId, sequence, sequence);
      } else {
        checkForReuse(event);
        if (hasParked && sequence > dossier.parkedKnownThrough) parked.range(accountId, sequence, sequence);
      }
    }
  }

  for (const arrival of await transaction.findParked(parked.ranges, parked.eventIds)) {
    (dossierOf(arrival.event).parked ??= []).push(arrival);
    checkForReuse(arrival.event);
  }
  for (const found of await transaction.findEntered(entered.ranges, entered.eventIds)) {
    (dossierOf(found.event).entered ??= []).push(found);
  }
  return dossiers.values();
}

class Wanted {
  readonly ranges: { -readonly [Key in keyof SequenceRange]: SequenceRange[Key] }[] = [];
  readonly eventIds: EventIdKey[] = [];

  /** Joins consecutive numbers, so that a replay costs one index scan per account. */
  range(accountId: string, first: number, last: number): void {
    const latest = this.ranges.at(-1);
    if (latest?.accountId === accountId && first >= latest.first && first <= latest.last + 1) {
      latest.last = Math.max(latest.last, last);
    } else {
      this.ranges.push({ accountId, first, last });
    }
  }

  eventId(event: AccountEvent): void {
    if (event.eventId !== null) this.eventIds.push(event as EventIdKey);
  }
}
