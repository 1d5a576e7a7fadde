import { Controller } from '@nestjs/common';
import { Counter, Registry } from 'prom-client';
import type { RecordBatch } from '../../../kernel/records.js';
import { HandlesBatches } from '../../../platform/kafka/batch-transport.js';
import type { BatchResult } from '../../../platform/kafka/subscription.js';
import { StoreDeliveries } from '../../application/store-deliveries.js';
import { STATUSES } from '../../domain/delivery.js';
import { deliveriesSubscription } from '../../subscription.js';

@Controller()
export class DeliveryRecordsController {
  private readonly deliveries: Counter<'ending'>;

  constructor(
    private readonly storeDeliveries: StoreDeliveries,
    registry: Registry,
  ) {
    this.deliveries = new Counter({
      name: 'convoy_ledger_webhook_deliveries_total',
      help: 'Deliveries that this instance has read from Kafka, by how each ended.',
      labelNames: ['ending'],
      registers: [registry],
    });
    for (const ending of [...STATUSES, 'duplicate', 'quarantined']) this.deliveries.inc({ ending }, 0);
  }

  @HandlesBatches('webhook deliveries', deliveriesSubscription)
  async store(batch: RecordBatch): Promise<BatchResult> {
    const endings = await this.storeDeliveries.apply(batch);
    for (const [ending, count] of Object.entries(endings)) this.deliveries.inc({ ending }, count);
    return { complete: true, scattered: false };
  }
}
