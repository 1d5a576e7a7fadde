import { Controller } from '@nestjs/common';
import { Counter, Registry } from 'prom-client';
import type { RecordBatch } from '../../../kernel/records.js';
import { ChangeSignal } from '../../../platform/change-signal.js';
import { Chores } from '../../../platform/chores.js';
import { HandlesBatches } from '../../../platform/kafka/batch-transport.js';
import { type BatchResult, isScattered } from '../../../platform/kafka/subscription.js';
import { ApplyBatch, type BatchReport, ENDINGS } from '../../application/apply-batch.js';
import { BusyAccounts } from '../../application/busy-accounts.js';
import { ledgerSubscription } from '../../subscription.js';

@Controller()
export class AccountEventsController {
  private readonly wakeDrains: () => void;
  private readonly records: Counter<'ending'>;
  private readonly repairs: Counter<'outcome'>;
  private readonly miskeyed: Counter;
  private readonly endedEarlier = new WeakMap<RecordBatch, number>();

  constructor(
    private readonly applyBatch: ApplyBatch,
    private readonly changes: ChangeSignal,
    private readonly busyAccounts: BusyAccounts,
    chores: Chores,
    registry: Registry,
  ) {
    // Long drains go on beside the partitions, so that the accounts that share them keep moving.
    this.wakeDrains = chores.add('A drain', () => applyBatch.continueDrains());
    chores.add('Posting the busiest accounts', () => busyAccounts.post().then(() => false));
    this.repairs = new Counter({
      name: 'convoy_ledger_repairs_total',
      help: 'Repairs that this instance has read, by outcome.',
      labelNames: ['outcome'],
      registers: [registry],
    });
    this.records = new Counter({
      name: 'convoy_ledger_records_total',
      help: 'Records that this instance has read, by how each ended on arrival.',
      labelNames: ['ending'],
      registers: [registry],
    });
    this.miskeyed = new Counter({
      name: 'convoy_ledger_miskeyed_records_total',
      help: 'Valid records with no key, or a key other than their account.',
      registers: [registry],
    });
    for (const ending of ENDINGS) this.records.inc({ ending }, 0);
  }

  @HandlesBatches('account events', ledgerSubscription)
  async apply(batch: RecordBatch): Promise<BatchResult> {
    const report = await this.applyBatch.apply(batch);
    this.changes.notify();
    if (report.leftDraining) this.wakeDrains();
    this.count(batch, report);
    const strays = Math.max(report.miskeyed, report.endings.parked);
    return { complete: report.complete, scattered: isScattered(strays, batch) };
  }

  /** When a batch is offered again, what ended the time before comes back as duplicates that nobody sent. */
  private count(batch: RecordBatch, { endings, repairs, miskeyed, arrivals }: BatchReport): void {
    for (const outcome of repairs) this.repairs.inc({ outcome });
    const earlier = this.endedEarlier.get(batch);
    if (earlier === undefined) {
      this.miskeyed.inc(miskeyed);
      this.busyAccounts.count(arrivals);
    }
    const fresh = { ...endings, duplicate: Math.max(endings.duplicate - (earlier ?? 0), 0) };
    for (const ending of ENDINGS) this.records.inc({ ending }, fresh[ending]);
    this.endedEarlier.set(
      batch,
      ENDINGS.reduce((sum, ending) => sum + endings[ending], 0),
    );
  }
}
