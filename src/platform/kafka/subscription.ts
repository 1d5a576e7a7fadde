import type { RecordBatch } from '../../kernel/records.js';

export interface Subscription {
  readonly topic: string;
  readonly groupId: string;
}

export interface BatchResult {
  /** If false, the positions have not moved, and the handler wants the same batch again. */
  readonly complete: boolean;
  /** Many of the batch's records belong with records on other partitions. */
  readonly scattered: boolean;
}

export interface BatchHandler {
  /** The most that one partition puts into a batch. */
  readonly maxRecords: number;
  /** Saves what a batch means, and moves its spans' positions in the same transaction. */
  handle(batch: RecordBatch): Promise<BatchResult>;
}

const SCATTERED_SHARE = 0.2;
/** So few cost little to park, and say nothing about their partition. */
const FEW_STRAYS = 100;

/** `strays` are the batch's records that belong with those of another partition. */
export function isScattered(strays: number, { records }: RecordBatch): boolean {
  return strays > Math.max(SCATTERED_SHARE * records.length, FEW_STRAYS);
}
