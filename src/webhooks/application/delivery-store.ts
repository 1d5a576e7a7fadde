import type { BatchTransaction } from '../../kernel/records.js';
import type { Delivery, Status } from '../domain/delivery.js';
import type { MappedEvent, Reading } from '../domain/map-delivery.js';

export interface Content {
  readonly delivery: Delivery;
  /** Of the body. */
  readonly digest: string;
}

/** What is stored under a delivery's key. */
export interface Holder {
  readonly isTaken: boolean;
  /** That of the stored delivery with the same content, if there is one. */
  readonly status: Status | null;
}

export interface NewDelivery extends Content {
  readonly isFirst: boolean;
  readonly reading: Reading;
}

/** The port through which deliveries are written. */
export interface DeliveryStore {
  transaction<T>(work: (transaction: DeliveryTransaction) => Promise<T>): Promise<T>;
}

export interface DeliveryTransaction extends BatchTransaction {
  findHolders(contents: readonly Content[]): Promise<Holder[]>;
  insert(deliveries: readonly NewDelivery[]): Promise<void>;
  replace(content: Content, reading: Reading): Promise<void>;
  /** They reach the ledger if, and only if, this transaction commits. */
  post(events: readonly MappedEvent[]): Promise<void>;
}
