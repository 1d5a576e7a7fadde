import type { RecordBatch } from '../../kernel/records.js';

export interface Subscription {
  readonly topic: string;
  readonly groupId: string;
}

/**
 * Saves what a batch means, and moves its spans' positions in the same transaction.
 * Resolves false, with the positions unmoved, to be given the same batch again.
 */
export type BatchHandler = (batch: RecordBatch) => Promise<boolean>;
