import type { Currencies } from '../../kernel/currencies.js';
import { Pace } from '../../kernel/pace.js';
import type { RecordBatch, SourceRecord, Span } from '../../kernel/records.js';
import type { RepairResult } from '../domain/repair.js';
import { ApplyRepair } from './apply-repair.js';
import { decode, type Decoded } from './decode.js';
import type { LedgerStore, LedgerTransaction } from './ledger-store.js';
import { settle } from './settle.js';

export const ENDINGS = ['posted', 'declined', 'parked', 'duplicate', 'quarantined'] as const;
export type Ending = (typeof ENDINGS)[number];

/** Each takes several statements, and after a restore one batch can hold more than a transaction has time for. */
const REPAIRS_PER_TRANSACTION = 250;

export interface BatchReport {
  readonly endings: Record<Ending, number>;
  readonly repairs: RepairResult['outcome'][];
  readonly miskeyed: number;
  readonly arrivals: Decoded['arrivals'];
  /** False if some records must wait for a drain, or their turn. The positions have not moved: offer the batch again. */
  complete: boolean;
  leftDraining: boolean;
}

/** The one write path: decode, lock and load, decide, save. */
export class ApplyBatch {
  private readonly repairs: ApplyRepair;

  constructor(
    private readonly store: LedgerStore,
    private readonly currencies: Currencies,
  ) {
    this.repairs = new ApplyRepair(currencies);
  }

  async apply(batch: RecordBatch): Promise<BatchReport> {
    const pace = new Pace();
    const all = await decode(batch.records, this.currencies, pace);

    return this.store.transaction(async (transaction) => {
      await transaction.movePositions(batch.spans);
      const replayed = await transaction.findQuarantined(batch);
      const endings = { posted: 0, declined: 0, parked: 0, duplicate: replayed.size, quarantined: 0 };
      const { miskeyed, arrivals } = all;
      const report: BatchReport = {
        endings,
        repairs: [],
        miskeyed,
        arrivals,
        complete: true,
        leftDraining: false,
      };

      if (replayed.size === 0 && all.repairs.size === 0)
        await this.applyEvents(transaction, batch, all, report, pace);
      else await this.applyInStretches(transaction, batch, all, replayed, report, pace);
      if (!report.complete) await transaction.movePositions(batch.spans.map(reversed));
      return report;
    });
  }

  /** Takes unfinished drains one transaction further. False once none is left. */
  async continueDrains(): Promise<boolean> {
    return this.store.transaction(async (transaction) => {
      const draining = await transaction.lockDrainingAccounts();
      await settle(
        transaction,
        draining,
        new Map(draining.map(({ accountId }) => [accountId, []])),
        new Pace(),
      );
      return draining.length > 0;
    });
  }

  /** A repair must find its account as the records before it left it, however they are batched. */
  private async applyInStretches(
    transaction: LedgerTransaction,
    batch: RecordBatch,
    { arrivals, repairs }: Decoded,
    replayed: ReadonlySet<SourceRecord>,
    report: BatchReport,
    pace: Pace,
  ): Promise<void> {
    // All at once, to keep the one order of locks.
    if (repairs.size > 0)
      await transaction.lockAccounts([
        ...arrivals.keys(),
        ...[...repairs.values()].flatMap(({ accountId }) => accountId ?? []),
      ]);
    const ids = [...repairs.values()].map(({ id }) => id);
    const done = new Set(ids.length > 0 ? await transaction.filterRepaired(ids) : []);
    const stretch: SourceRecord[] = [];
    const applyStretch = async (): Promise<boolean> => {
      if (stretch.length > 0)
        await this.applyEvents(
          transaction,
          batch,
          await decode(stretch.splice(0), this.currencies, pace),
          report,
          pace,
        );
      return report.complete;
    };
    for (const record of batch.records.filter((each) => !replayed.has(each))) {
      const repair = repairs.get(record);
      if (!repair) {
        stretch.push(record);
        continue;
      }
      if (done.has(repair.id)) continue;
      if (!(await applyStretch())) return;
      const isFull = report.repairs.length >= REPAIRS_PER_TRANSACTION;
      const outcome = isFull ? 'deferred' : await this.repairs.apply(transaction, repair, record);
      // It may have closed a gap.
      report.leftDraining = true;
      report.complete = outcome !== 'deferred';
      if (outcome === 'deferred') return;
      done.add(repair.id);
      report.repairs.push(outcome);
    }
    await applyStretch();
  }

  private async applyEvents(
    transaction: LedgerTransaction,
    batch: RecordBatch,
    { arrivals, invalid }: Decoded,
    report: BatchReport,
    pace: Pace,
  ): Promise<void> {
    const locked = await transaction.lockAccounts([...arrivals.keys()]);
    const { kept, dismissed } = this.repairs.withoutDismissed(
      arrivals,
      await transaction.findDismissals(batch),
    );
    const { receipts, conflicts, leftDraining } = await settle(transaction, locked, kept, pace);
    const rejections = [...invalid, ...conflicts].sort((a, b) => Number(a.record.offset - b.record.offset));
    await transaction.quarantine(rejections);

    const ended = { ...receipts, duplicate: receipts.duplicate + dismissed, quarantined: rejections.length };
    for (const ending of ENDINGS) report.endings[ending] += ended[ending];
    report.complete = receipts.deferred === 0;
    report.leftDraining ||= leftDraining;
  }
}

function reversed(span: Span): Span {
  return { ...span, stored: span.reached, reached: span.stored };
}
