import type { Source } from '../../kernel/records.js';
import type { AccountEvent, Arrival } from '../domain/account-event.js';
import type { AccountState } from '../domain/account.js';
import type { Entry, Place } from '../domain/entry.js';
import type { Ending } from './apply-batch.js';

export interface AccountSummary extends AccountState {
  readonly quarantinedEvents: number;
  /** Since when the account has waited for its next number. Null when nothing is parked. */
  readonly gapSince: Date | null;
}

export interface RecordedEntry extends Entry {
  readonly recordedAt: Date;
}

export interface Publication {
  readonly event: AccountEvent;
  readonly record: Source & { readonly value: Buffer };
}

export interface Outcome {
  readonly outcome: Exclude<Ending, 'duplicate'>;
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
  abstract countGaps(): Promise<number>;
  abstract entries(accountId: string, after: Place | null, limit: number): Promise<RecordedEntry[]>;
  /** One entry, or none. */
  abstract entriesOwning(accountId: string, eventId: string): Promise<RecordedEntry[]>;
  /** Whether the ledger has read the log past this record. */
  abstract hasRead(source: Source): Promise<boolean>;
  abstract trace(publication: Publication): Promise<Trace>;
}
