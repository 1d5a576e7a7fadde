import { Pace } from '../../kernel/pace.js';
import type { RecordBatch, Rejection } from '../../kernel/records.js';
import { decodeDelivery, type Delivery, type Status } from '../domain/delivery.js';
import { type EventRules, mapDelivery, type MappedEvent, type Reading } from '../domain/map-delivery.js';
import type { Mapping } from '../domain/source.js';
import type { Content, DeliveryStore, DeliveryTransaction, Holder, NewDelivery } from './delivery-store.js';
import type { Digest } from './receive-delivery.js';

export type Endings = Record<Status | 'duplicate' | 'quarantined', number>;

/** Stores each delivery once, with the events that it maps to. */
export class StoreDeliveries {
  constructor(
    private readonly store: DeliveryStore,
    private readonly mappings: ReadonlyMap<string, Mapping>,
    private readonly ledger: EventRules,
    private readonly digestOf: Digest,
  ) {}

  apply(batch: RecordBatch): Promise<Endings> {
    return this.store.transaction(async (transaction) => {
      await transaction.movePositions(batch.spans);
      const replayed = await transaction.findQuarantined(batch);
      const pace = new Pace();
      const arrivals: Content[] = [];
      const rejections: Rejection[] = [];
      for (const record of batch.records) {
        if (pace.step()) await pace.pause();
        const delivery = decodeDelivery(record.value);
        if (delivery) arrivals.push({ delivery, digest: this.digestOf(delivery.body) });
        else if (!replayed.has(record))
          rejections.push({
            record,
            reason: 'invalid',
            detail: 'the record is not a delivery',
            subjectId: null,
          });
      }
      await transaction.quarantine(rejections);
      return { ...(await this.settle(transaction, arrivals, pace)), quarantined: rejections.length };
    });
  }

  private async settle(
    transaction: DeliveryTransaction,
    arrivals: readonly Content[],
    pace: Pace,
  ): Promise<Omit<Endings, 'quarantined'>> {
    const endings = { stored: 0, mapped: 0, failed: 0, conflict: 0, duplicate: 0 };
    const holders = await transaction.findHolders(arrivals);
    const takenKeys = new Set<string>();
    const statuses = new Map<string, Status>();
    const added: NewDelivery[] = [];
    const remapped: [Content, Reading][] = [];
    const events: MappedEvent[] = [];

    for (const [index, arrival] of arrivals.entries()) {
      if (pace.step()) await pace.pause();
      const { delivery, digest } = arrival;
      const holder = holders[index] as Holder;
      const key = `${delivery.source}:${delivery.key}`;
      const status = statuses.get(digest + key) ?? holder.status;
      const isReplay = delivery.replayedBy !== undefined;
      if (status === 'mapped' || (status !== null && !isReplay)) {
        endings.duplicate++;
        continue;
      }
      const isFirst = !holder.isTaken && !takenKeys.has(key);
      const reading = isFirst || isReplay ? this.read(delivery) : flagged(this.read(delivery));
      if (status === null) added.push({ ...arrival, isFirst, reading });
      else remapped.push([arrival, reading]);
      takenKeys.add(key);
      statuses.set(digest + key, reading.status);
      events.push(...reading.events);
      endings[reading.status]++;
    }
    await transaction.insert(added);
    for (const [content, reading] of remapped) await transaction.replace(content, reading);
    await transaction.post(events);
    return endings;
  }

  private read(delivery: Delivery): Reading {
    return mapDelivery(delivery, this.mappings.get(delivery.source), this.ledger);
  }
}

/** The key says that this has been dealt with and the content that it has not, so a person decides. */
function flagged({ correlationIds }: Reading): Reading {
  const cause = 'an earlier delivery has this key and other content';
  return { status: 'conflict', cause, correlationIds, events: [] };
}
