import { Histogram, type Registry } from 'prom-client';
import type { BatchHandler } from './subscription.js';

export class BatchMetrics {
  private readonly records: Histogram<'topic'>;
  private readonly seconds: Histogram<'topic'>;

  constructor(registry: Registry) {
    const histogram = (name: string, help: string, buckets: number[]): Histogram<'topic'> =>
      new Histogram({ name, help, buckets, labelNames: ['topic'], registers: [registry] });
    this.records = histogram(
      'convoy_ledger_batch_records',
      'Records in each saved batch.',
      [1, 10, 100, 1_000, 10_000],
    );
    this.seconds = histogram(
      'convoy_ledger_batch_seconds',
      'Time to save each batch.',
      [0.005, 0.02, 0.1, 0.25, 0.5, 1, 2.5, 10],
    );
  }

  measuring(topic: string, handle: BatchHandler['handle']): BatchHandler['handle'] {
    return async (batch) => {
      const stop = this.seconds.startTimer({ topic });
      const result = await handle(batch);
      stop();
      this.records.observe({ topic }, batch.records.length);
      return result;
    };
  }
}
