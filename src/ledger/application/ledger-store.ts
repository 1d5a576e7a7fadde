import type { BatchTransaction, RecordBatch, SourceRecord } from '../../kernel/records.js';
import type { Arrival } from '../domain/account-event.js';
import type { AccountChange, AccountState } from '../domain/account.js';
import type { Entry } from '../domain/entry.js';
import type { Hold } from '../domain/hold.js';
import type { QuarantineKey, RecordedRepair } from '../domain/repair.js';

export interface EventIdKey {
  readonly accountId: string;
  readonly eventId: string;
}

export interface HoldKey {
  readonly accountId: string;
  readonly holdId: string;
}

export interface FoundHold extends HoldKey {
  readonly hold: Hold;
}

export interface SequenceRange {
  readonly accountId: string;
  readonly first: number;
  readonly last: number;
}

/** The port through which the ledger writes. */
export abstract class LedgerStore {
  /** All or nothing. When it loses a race with another transaction, `work` is run again. */
  abstract transaction<T>(work: (transaction: LedgerTransaction) => Promise<T>): Promise<T>;
}

export interface LedgerTransaction extends BatchTransaction {
  /**
   * A numbered event seldom reuses an `eventId`, and looking each one up is costly. While this is true the
   * look-up may be left out: `save` then notices a reuse, and the work is run again with this false.
   */
  readonly detectsReusedEventIds: boolean;

  /** Those that exist. Two transactions that both create an account race in `save`. */
  lockAccounts(accountIds: readonly string[]): Promise<AccountState[]>;
  /** Some accounts with an unfinished drain that no other transaction is working on. */
  lockDrainingAccounts(): Promise<AccountState[]>;

  /** The parked events in the ranges and, for each id, the lowest one that has it. */
  findParked(ranges: readonly SequenceRange[], eventIds: readonly EventIdKey[]): Promise<Arrival[]>;
  /** The entries in the ranges, and the owners of the ids. */
  findEntered(ranges: readonly SequenceRange[], eventIds: readonly EventIdKey[]): Promise<Entry[]>;
  countParked(ranges: readonly SequenceRange[]): Promise<{ accountId: string; count: number }[]>;
  /** Those that a posted reversal has undone. */
  filterReversed(entries: readonly Entry[]): Promise<Entry[]>;
  /** Those that were ever placed. */
  findHolds(keys: readonly HoldKey[]): Promise<FoundHold[]>;
  save(changes: readonly AccountChange[]): Promise<void>;

  /** Those of the ids whose repairs are recorded. */
  filterRepaired(ids: readonly string[]): Promise<string[]>;
  recordRepair(repair: RecordedRepair): Promise<void>;
  /** At least those dismissals of parked events that came after a record of the batch. */
  findDismissals(batch: RecordBatch): Promise<RecordedRepair[]>;
  unpark(accountId: string, sequence: number): Promise<void>;
  findInQuarantine(key: QuarantineKey): Promise<{ record: SourceRecord; isResolved: boolean } | null>;
  resolveQuarantined(key: QuarantineKey, resolution: 'retried' | 'dismissed'): Promise<void>;
}
