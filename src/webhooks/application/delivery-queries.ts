import type { IdPaging } from '../../kernel/id-paging.js';
import type { Delivery, Status } from '../domain/delivery.js';
import { appendDelivery, type DeliveryLog } from './receive-delivery.js';

export interface StoredDelivery extends Delivery {
  readonly id: string;
  readonly status: Status;
  readonly cause: string | null;
  readonly correlationIds: readonly string[];
  /** A JSON array. */
  readonly events: string;
  readonly storedAt: Date;
}

export interface DeliveryFilter extends Partial<IdPaging> {
  readonly id?: string;
  readonly key?: string;
  readonly correlationId?: string;
  readonly status?: Status;
  readonly limit: number;
}

/** The port through which deliveries are read. */
export abstract class DeliveryQueries {
  /** Those that have a delivery. */
  abstract sources(): Promise<string[]>;
  /** A page ends early if its bodies are large. */
  abstract page(source: string, filter: DeliveryFilter): Promise<{ items: StoredDelivery[]; more: boolean }>;
}

/** Goes through the log, so that a restored database repeats it. */
export class ReplayDelivery {
  constructor(
    private readonly queries: DeliveryQueries,
    private readonly log: DeliveryLog,
  ) {}

  async replay(source: string, id: string, replayedBy: string): Promise<'asked' | 'unknown' | 'mapped'> {
    const [stored] = (await this.queries.page(source, { id, limit: 1 })).items;
    if (!stored) return 'unknown';
    // Under a changed eventId or account, its money would be posted again.
    if (stored.status === 'mapped') return 'mapped';
    const { key, receivedAtMs, headers, body } = stored;
    await appendDelivery(this.log, { source, key, receivedAtMs, headers, replayedBy, body });
    return 'asked';
  }
}
