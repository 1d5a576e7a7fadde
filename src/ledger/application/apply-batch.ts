import type { Currencies } from '../../kernel/currencies.js';
import { Pace } from '../../kernel/pace.js';
import type { RecordBatch, Rejection, Span } from '../../kernel/records.js';
import { Account, type AccountChange, type AccountState } from '../domain/account.js';
import { decode, type Decoded } from './decode.js';
import type { LedgerStore, LedgerTransaction } from './ledger-store.js';
import { type Dossier, recall } from './recall.js';

export const ENDINGS = ['posted', 'declined', 'parked', 'duplicate', 'quarantined'] as const;
export type Ending = (typeof ENDINGS)[number];

export interface BatchReport {
  readonly endings: Record<Ending, number>;
  readonly miskeyed: number;
  /** False if some records must wait for a drain. The positions have not moved: offer the batch again. */
  readonly complete: boolean;
  readonly leftDraining: boolean;
}

/** The one write path: decode, lock and load, decide, save. */
export class ApplyBatch {
  constructor(
    private readonly store: LedgerStore,
    private readonly currencies: Currencies,
  ) {}

  async apply(batch: RecordBatch): Promise<BatchReport> {
    const pace = new Pace();
    const all = await decode(batch.records, this.currencies, pace);

    return this.store.transaction(async (transaction) => {
      await transaction.movePositions(batch.spans);
      const replayed = await transaction.findQuarantined(batch);
      const fresh =
        replayed.size === 0
          ? all
          : await decode(
              batch.records.filter((record) => !replayed.has(record)),
              this.currencies,
              pace,
            );

      const locked = await transaction.lockAccounts([...fresh.arrivals.keys()]);
      const report = await settle(transaction, locked, fresh, pace);
      report.endings.duplicate += replayed.size;
      if (!report.complete) await transaction.movePositions(batch.spans.map(reversed));
      return report;
    });
  }

  /** Takes unfinished drains one transaction further. False once none is left. */
  async continueDrains(): Promise<boolean> {
    return this.store.transaction(async (transaction) => {
      const draining = await transaction.lockDrainingAccounts();
      const arrivals = new Map(draining.map(({ accountId }) => [accountId, []]));
      await settle(transaction, draining, { arrivals, invalid: [], miskeyed: 0 }, new Pace());
      return draining.length > 0;
    });
  }
}

async function settle(
  transaction: LedgerTransaction,
  locked: readonly AccountState[],
  { arrivals, invalid, miskeyed }: Decoded,
  pace: Pace,
): Promise<BatchReport> {
  const { changes, conflicts, endings, complete } = await decide(
    await recall(transaction, locked, arrivals, pace),
    pace,
  );
  const rejections = [...invalid, ...conflicts].sort((a, b) => Number(a.record.offset - b.record.offset));

  await transaction.save(changes);
  await transaction.quarantine(rejections);
  return {
    endings: { ...endings, quarantined: rejections.length },
    miskeyed,
    complete,
    leftDraining: changes.some(({ state }) => state.draining),
  };
}

interface Decisions {
  readonly changes: AccountChange[];
  readonly conflicts: Rejection[];
  readonly endings: Record<Exclude<Ending, 'quarantined'>, number>;
  readonly complete: boolean;
}

async function decide(dossiers: Iterable<Dossier>, pace: Pace): Promise<Decisions> {
  const changes: AccountChange[] = [];
  const conflicts: Rejection[] = [];
  const receipts = { posted: 0, declined: 0, parked: 0, duplicate: 0, deferred: 0 };

  for (const dossier of dossiers) {
    const account = new Account(dossier);
    for (const arrival of dossier.arrivals) {
      if (pace.step()) await pace.pause();
      const receipt = account.receive(arrival);
      if (typeof receipt === 'string') receipts[receipt]++;
      else conflicts.push({ record: arrival.source, ...receipt, subjectId: dossier.accountId });
    }
    const change = account.change();
    if (change) changes.push(change);
  }
  const { deferred, ...endings } = receipts;
  return { changes, conflicts, endings, complete: deferred === 0 };
}

function reversed(span: Span): Span {
  return { ...span, stored: span.reached, reached: span.stored };
}
