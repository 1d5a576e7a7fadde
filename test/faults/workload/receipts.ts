import type { ScriptedRecord } from './account-script.js';

const MAX_PARTITIONS = 64;

/** A partition and an offset in one number, since millions are kept. */
export type Source = number;

export const sourceAt = (partition: number, offset: number): Source => offset * MAX_PARTITIONS + partition;
export const partitionOf = (source: Source) => source % MAX_PARTITIONS;
export const describeSource = (source: Source) =>
  `partition ${partitionOf(source)}, offset ${Math.floor(source / MAX_PARTITIONS)}`;

/** Where Kafka said that it had put each record. */
export class Receipts {
  acknowledged = 0;
  resent = 0;
  /** For each partition, the offset after its last acknowledged record. */
  readonly ends = new Map<number, number>();
  private readonly sources: Source[][] = [];
  private readonly failures = new Map<Source, number>();

  add(records: readonly ScriptedRecord[], partition: number, firstOffset: number, failedSends: number) {
    records.forEach(({ account, index }, position) => {
      const source = sourceAt(partition, firstOffset + position);
      (this.sources[account] ??= [])[index] = source;
      if (failedSends > 0) this.failures.set(source, failedSends);
    });
    this.acknowledged += records.length;
    if (failedSends > 0) this.resent += records.length;
    this.ends.set(partition, firstOffset + records.length);
  }

  sourceOf({ account, index }: ScriptedRecord): Source | undefined {
    return this.sources[account]?.[index];
  }

  /** A send that failed may still have been written, to the same partition. */
  possibleCopies(source: Source) {
    return this.failures.get(source) ?? 0;
  }
}
