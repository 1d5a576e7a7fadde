import { Controller } from '@nestjs/common';
import { Counter, Registry } from 'prom-client';
import type { RecordBatch } from '../../../kernel/records.js';
import { ChangeSignal } from '../../../platform/change-signal.js';
import { Chores } from '../../../platform/chores.js';
import { HandlesBatches } from '../../../platform/kafka/batch-transport.js';
import { type BatchResult, isScattered } from '../../../platform/kafka/subscription.js';
import { DecideBatch } from '../../application/decide-batch.js';
import type { Decision } from '../../application/decision.js';
import { PruneWindows } from '../../application/prune-windows.js';
import { SettleWaiting } from '../../application/settle-waiting.js';
import { VERDICTS } from '../../domain/evaluate.js';
import { riskSubscription } from '../../subscription.js';

/** A batch holds a timeline for each user. In larger ones they outlive the cheap kind of garbage collection. */
const MAX_RECORDS = 2_000;

@Controller()
export class RiskEventsController {
  private readonly wakeSettling: () => void;
  private nextLook: NodeJS.Timeout | undefined;
  private readonly records: Counter<'ending'>;
  private readonly hits: Counter<'rule'>;

  constructor(
    private readonly decideBatch: DecideBatch,
    private readonly settleWaiting: SettleWaiting,
    private readonly changes: ChangeSignal,
    pruneWindows: PruneWindows,
    chores: Chores,
    registry: Registry,
  ) {
    this.wakeSettling = chores.add('Settling waiting decisions', () => this.settle());
    chores.add('Pruning windows', () => pruneWindows.step());
    this.records = new Counter({
      name: 'convoy_ledger_risk_records_total',
      help: 'Risk events that this instance has finished with, by decision, or as duplicate or quarantined.',
      labelNames: ['ending'],
      registers: [registry],
    });
    this.hits = new Counter({
      name: 'convoy_ledger_risk_rule_hits_total',
      help: 'Decisions in which each rule fired, in shadow or not.',
      labelNames: ['rule'],
      registers: [registry],
    });
    for (const ending of [...VERDICTS, 'duplicate', 'quarantined']) this.records.inc({ ending }, 0);
  }

  @HandlesBatches('risk events', riskSubscription, MAX_RECORDS)
  async decide(batch: RecordBatch): Promise<BatchResult> {
    const { decisions, duplicates, quarantined, miskeyed } = await this.decideBatch.apply(batch);
    this.report(decisions);
    this.records.inc({ ending: 'duplicate' }, duplicates);
    this.records.inc({ ending: 'quarantined' }, quarantined);
    if (!this.nextLook && decisions.some(({ verdict }) => verdict === null)) this.wakeSettling();
    return { complete: true, scattered: isScattered(miskeyed, batch) };
  }

  private async settle(): Promise<boolean> {
    clearTimeout(this.nextLook);
    this.nextLook = undefined;
    const { settled, nextInMs } = await this.settleWaiting.step();
    if (settled.length > 0) this.report(settled);
    if (nextInMs) this.nextLook = setTimeout(this.wakeSettling, nextInMs).unref();
    return nextInMs === 0;
  }

  private report(decisions: readonly Decision[]): void {
    this.changes.notify();
    for (const ending of VERDICTS)
      this.records.inc({ ending }, decisions.filter(({ verdict }) => verdict === ending).length);
    for (const { verdict, hits } of decisions)
      if (verdict) for (const { id } of hits) this.hits.inc({ rule: id });
  }
}
