import { type Arrival, firstDifference } from '../domain/account-event.js';
import { outcomeOf } from '../domain/entry.js';
import type { AccountSummary, LedgerQueries, Outcome, Publication } from './ledger-queries.js';

/** The port through which a read waits for the ledger to move. */
export abstract class Changes {
  /** Looks now and whenever the ledger may have changed, until `look` finds something or time is up. */
  abstract waitFor<T>(look: () => Promise<T | null>, waitMs: number): Promise<T | null>;
}

/** Reads that let a caller see its own writes. Each gives null if time runs out. */
export class WaitingReads {
  constructor(
    private readonly queries: LedgerQueries,
    private readonly changes: Changes,
  ) {}

  accountAt(accountId: string, minSequence: number, waitMs: number): Promise<AccountSummary | null> {
    return this.changes.waitFor(async () => {
      const account = await this.queries.account(accountId);
      return account && account.sequence >= minSequence ? account : null;
    }, waitMs);
  }

  outcomes(publications: readonly Publication[], waitMs: number): Promise<Outcome[] | null> {
    const lastPerPartition = [
      ...new Map(publications.map(({ record }) => [record.partition, record])).values(),
    ];
    return this.changes.waitFor(async () => {
      const read = await Promise.all(lastPerPartition.map((source) => this.queries.hasRead(source)));
      if (read.includes(false)) return null;
      const outcomes = await Promise.all(publications.map((publication) => this.outcome(publication)));
      return outcomes.every((outcome) => outcome !== null) ? outcomes : null;
    }, waitMs);
  }

  /** A duplicate leaves no trace of its own, so it gets the outcome of its original. */
  private async outcome(publication: Publication): Promise<Outcome | null> {
    const { quarantineReason, entry, parked } = await this.queries.trace(publication);
    if (quarantineReason !== null) return { outcome: 'quarantined', reason: quarantineReason };
    const { event } = publication;
    const agrees = (original: Arrival | null): original is Arrival =>
      original !== null && firstDifference(original.event, event) === null;
    if (entry && agrees(entry)) return { outcome: outcomeOf(entry), reason: entry.reason };

    const original = agrees(parked) ? parked.event : null;
    const openedSequence = (await this.queries.account(event.accountId))?.openedSequence ?? 0;
    if (event.type === 'open' || ((original ?? event).sequence ?? Infinity) <= openedSequence)
      return { outcome: 'duplicate', reason: null };
    return original && { outcome: 'parked', reason: null };
  }
}
