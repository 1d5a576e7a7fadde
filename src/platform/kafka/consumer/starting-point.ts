import type { Position } from '../../../kernel/records.js';

/** What Kafka knows of one partition and one group. */
export interface LogOffsets {
  readonly first: bigint;
  readonly end: bigint;
  readonly committed: bigint | null;
}

export interface StartingPoint {
  readonly offset: bigint;
  /** If so, `offset` holds only if the record before the stored position still has the stored fingerprint. */
  readonly needsProof: boolean;
}

/** When in doubt, replay: a record read twice is a duplicate, and one skipped is lost money. */
export function startingPoint(stored: Position, { first, end, committed }: LogOffsets): StartingPoint {
  if (committed === null || stored.nextOffset > end) return { offset: first, needsProof: false };
  const lower = committed < stored.nextOffset ? committed : stored.nextOffset;
  return lower <= first ? { offset: first, needsProof: false } : { offset: lower, needsProof: true };
}
