import type { RecordedEntry } from './ledger-queries.js';

/** By `occurredAt`, from `fromMs` up to but not including `toMs`. Any bound may be infinite. */
export interface Period {
  readonly fromMs: number;
  readonly toMs: number;
  readonly recordedBeforeMs: number;
}

export interface Statement {
  readonly openingBalanceMinor: bigint;
  /** The posted entries that move money, in pages, by `occurredAt` and then in the order applied. */
  readonly movements: AsyncIterable<RecordedEntry[]>;
}

/**
 * The port to what accounts held at other times. Once `recordedBeforeMs` has passed, the same question
 * always has the same answer.
 */
export abstract class PastBalances {
  /** For each account, the sum of what was posted with an `occurredAt` up to and including `atMs`. */
  abstract at(accountIds: readonly string[], atMs: number, recordedBeforeMs: number): Promise<bigint[]>;
  /** The statement shows one moment of the ledger, and can be read until `use` ends. */
  abstract statement(
    accountId: string,
    period: Period,
    use: (statement: Statement) => Promise<void>,
  ): Promise<void>;
}
