import type { Source } from '../../kernel/records.js';
import type { AccountEvent, Arrival } from '../domain/account-event.js';
import type { AccountState } from '../domain/account.js';
import type { Entry, Place } from '../domain/entry.js';
import type { OpenHold } from '../domain/hold.js';
import type { Ending } from './apply-batch.js';

export interface AccountSummary extends AccountState {
  readonly quarantinedEvents: number;
  /** Since when the account has waited for its next number. Null when nothing is parked. */
  readonly gapSince: Date | null;
}

export interface RecordedEntry extends Entry {
  readonly recordedAt: Date;
}

/** A quarantined record. */
export interface Cause {
  readonly id: string;
  readonly reason: string;
  readonly detail: string;
}

export interface HoldSummary extends OpenHold {
  readonly currency: string;
}

/** What gives an event its place: its number or, if it has none, its id. */
export type Claim = Pick<AccountEvent, 'accountId' | 'sequence' | 'eventId'>;

export interface Publication {
  readonly event: AccountEvent;
  readonly record: Source & { readonly value: Buffer };
}

export interface Outcome {
  /** `duplicate` only where there is no original to answer for it: an `open` has made it needless. */
  readonly outcome: Ending;
  readonly reason: string | null;
}

/** What is stored under the number or id of a published event, and whether its own record was quarantined. */
export interface Trace {
  readonly quarantineReason: string | null;
  readonly entry: Entry | null;
  readonly parked: Arrival | null;
}

/** The port through which the ledger is read. Reads bypass the aggregate, and are never stale. */
export abstract class LedgerQueries {
  abstract account(accountId: string): Promise<AccountSummary | null>;
  /** As of one moment, in the order asked. */
  abstract accountsWithIds(accountIds: readonly string[]): Promise<(AccountSummary | null)[]>;
  /** In order of id, as are `gaps`. */
  abstract accounts(afterId: string | null, limit: number): Promise<AccountSummary[]>;
  abstract gaps(afterId: string | null, limit: number): Promise<AccountSummary[]>;
  abstract countGaps(): Promise<{ count: number; oldestSince: Date | null }>;
  abstract probableCauses(gaps: readonly AccountState[]): Promise<(Cause | null)[]>;
  /** Those that wait, by number. */
  abstract parked(accountId: string, afterSequence: number, limit: number): Promise<Arrival[]>;
  abstract entries(
    accountId: string,
    after: Place | null,
    limit: number,
    newestFirst: boolean,
  ): Promise<RecordedEntry[]>;
  abstract entryFor(claim: Claim): Promise<RecordedEntry | null>;
  /** Entries at which the drift changed, by account and then in the order applied. */
  abstract drift(
    accountId: string | null,
    after: (Place & { accountId: string }) | null,
    limit: number,
  ): Promise<RecordedEntry[]>;
  /** Open holds, in order of id. */
  abstract holdsOf(accountId: string, afterId: string | null, limit: number): Promise<HoldSummary[]>;
  /** Open holds, oldest first. */
  abstract holdsBefore(
    beforeMs: number,
    after: Pick<OpenHold, 'occurredAtMs' | 'accountId' | 'holdId'> | null,
    limit: number,
  ): Promise<HoldSummary[]>;
  /** Whether the ledger has read the log past this record. */
  abstract hasRead(source: Source): Promise<boolean>;
  abstract trace(publication: Publication): Promise<Trace>;
}
