import { Controller } from '@nestjs/common';
import { Counter, Registry } from 'prom-client';
import type { RecordBatch } from '../../../kernel/records.js';
import { ChangeSignal } from '../../../platform/change-signal.js';
import { HandlesBatches } from '../../../platform/kafka/batch-transport.js';
import { ApplyBatch, ENDINGS } from '../../application/apply-batch.js';
import { ledgerSubscription } from '../../subscription.js';
import { DrainWorker } from './drain-worker.js';

@Controller()
export class AccountEventsController {
  private readonly records: Counter<'ending'>;
  private readonly miskeyed: Counter;

  constructor(
    private readonly applyBatch: ApplyBatch,
    private readonly drains: DrainWorker,
    private readonly changes: ChangeSignal,
    registry: Registry,
  ) {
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
  async apply(batch: RecordBatch): Promise<boolean> {
    const report = await this.applyBatch.apply(batch);
    this.changes.notify();
    if (report.leftDraining) this.drains.wake();
    for (const ending of ENDINGS) this.records.inc({ ending }, report.endings[ending]);
    this.miskeyed.inc(report.miskeyed);
    return report.complete;
  }
}
