import type { Pace } from '../../kernel/pace.js';
import type { AccountEvent, Arrival } from '../domain/account-event.js';
import type { AccountState, Recalled } from '../domain/account.js';
import { hasNumberedEntries } from '../domain/book.js';
import type { Entry, Place } from '../domain/entry.js';
import type { Hold } from '../domain/hold.js';
import type { ReadArrival } from './decode.js';
import type { EventIdKey, HoldKey, LedgerTransaction, SequenceRange } from './ledger-store.js';

/** Parked events that one transaction applies beyond those in its batch's own reach. */
const DRAIN_BUDGET = 10_000;
/** Most gaps are short, so an account gets only this much of the budget until a drain proves long. */
const FIRST_DRAIN_STEP = 64;

/** Everything that one account's decisions need. */
export interface Dossier extends Recalled {
  readonly arrivals: readonly ReadArrival[];
  entered?: Entry[];
  reversed?: Place[];
  holds?: Map<string, Hold>;
  parked?: Arrival[];
  parkedKnownThrough: number;
  parkedWithinOpen?: number;
}

/** Finds for each account what is stored that its arrivals may meet, and the events that they may set free. */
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

  const wanted = new Wanted(!transaction.detectsReusedEventIds);
  const drainShare = Math.ceil(DRAIN_BUDGET / locked.filter(({ parkedEvents }) => parkedEvents > 0).length);
  for (const stored of locked) {
    const dossier = dossierOf(stored);
    const next = wanted.forDrain(dossier, stored, drainShare);
    for (const { event } of dossier.arrivals) {
      if (pace.step()) await pace.pause();
      wanted.forArrival(event, stored, next, dossier.parkedKnownThrough);
    }
  }

  for (const found of await transaction.countParked(wanted.withinOpens)) {
    dossierOf(found).parkedWithinOpen = found.count;
  }
  for (const arrival of await transaction.findParked(wanted.parked.ranges, wanted.parked.eventIds)) {
    const dossier = dossierOf(arrival.event);
    (dossier.parked ??= []).push(arrival);
    wanted.forEntering(arrival.event, dossier.stored as AccountState);
  }
  const entered = await transaction.findEntered(wanted.entered.ranges, wanted.entered.eventIds);
  for (const entry of entered) (dossierOf(entry.event).entered ??= []).push(entry);

  const targets = entered.filter(({ event }) => wanted.reversingAccounts.has(event.accountId));
  for (const entry of await transaction.filterReversed(targets)) {
    (dossierOf(entry.event).reversed ??= []).push(entry);
  }
  for (const found of await transaction.findHolds(wanted.holds)) {
    (dossierOf(found).holds ??= new Map()).set(found.holdId, found.hold);
  }
  return dossiers.values();
}

/** The look-ups of one batch. */
class Wanted {
  readonly entered = new EventKeys();
  readonly parked = new EventKeys();
  readonly withinOpens: SequenceRange[] = [];
  readonly holds: HoldKey[] = [];
  readonly reversingAccounts = new Set<string>();

  constructor(private readonly looksForReusedEventIds: boolean) {}

  /** Asks for the parked events that may be set free. Gives the first number that can still be entered. */
  forDrain(dossier: Dossier, stored: AccountState, drainShare: number): number {
    const { accountId, arrivals } = dossier;
    const open = hasNumberedEntries(stored) ? null : comingOpen(arrivals);
    const next = (open ?? stored.sequence) + 1;
    if (stored.parkedEvents === 0) return next;

    if (open !== null) this.withinOpens.push({ accountId, first: 1, last: open });
    if (stored.draining || open !== null || arrivals.some(({ event }) => event.sequence === next)) {
      const step = stored.draining ? drainShare : Math.min(drainShare, FIRST_DRAIN_STEP);
      dossier.parkedKnownThrough = next + arrivals.length + step;
      this.parked.range(accountId, next, dossier.parkedKnownThrough);
    }
    return next;
  }

  forArrival(event: AccountEvent, stored: AccountState, next: number, parkedKnownThrough: number): void {
    const { accountId, sequence } = event;
    const hasParked = stored.parkedEvents > 0;
    if (sequence === null) {
      this.entered.eventId(event);
      if (hasParked || stored.openedSequence) this.parked.eventId(event);
      this.forReferents(event, stored);
    } else if (sequence <= stored.sequence && hasNumberedEntries(stored)) {
      this.entered.range(accountId, sequence, sequence);
    } else {
      this.forEntering(event, stored);
      if (hasParked && (sequence < next || sequence > parkedKnownThrough))
        this.parked.range(accountId, sequence, sequence);
    }
  }

  /** For a numbered event that may become an entry. */
  forEntering(event: AccountEvent, stored: AccountState): void {
    if (this.looksForReusedEventIds) this.entered.eventId(event);
    this.forReferents(event, stored);
  }

  private forReferents(event: AccountEvent, stored: AccountState): void {
    const { accountId, type, holdId, reverses, reversesEventId } = event;
    if (holdId !== null) this.holds.push(event as HoldKey);
    if (type !== 'reversal') return;
    this.reversingAccounts.add(accountId);
    if (reversesEventId !== null) this.entered.eventId({ accountId, eventId: reversesEventId });
    else if (reverses !== null && reverses <= stored.sequence)
      this.entered.range(accountId, reverses, reverses);
  }
}

/** The number at which an account with no numbered entries will open, unless its event 1 comes first. */
function comingOpen(arrivals: readonly Arrival[]): number | null {
  const first = arrivals.find(({ event }) => event.type === 'open' || event.sequence === 1)?.event;
  return first?.type === 'open' ? first.sequence : null;
}

class EventKeys {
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

  eventId(event: Pick<AccountEvent, 'accountId' | 'eventId'>): void {
    if (event.eventId !== null) this.eventIds.push(event as EventIdKey);
  }
}
