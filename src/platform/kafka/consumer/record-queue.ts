import type { GroupPartition, SourceRecord } from '../../../kernel/records.js';
import type { LogBatch } from '../log/log-batch.js';
import type { SizedRecord } from '../log/record-reader.js';

export interface Quota {
  readonly records: number;
  readonly bytes: number;
}

/** What has been fetched from one partition and not yet handed on. */
export class RecordQueue {
  bytes = 0;
  /** Where the next fetch must begin. */
  endOffset: bigint;
  batches: LogBatch[] = [];
  private reading: Iterator<SizedRecord, undefined> | undefined;

  constructor(
    private readonly of: GroupPartition,
    public nextOffset: bigint,
    private readonly maxInflatedBytes: number,
  ) {
    this.endOffset = nextOffset;
  }

  push(batches: readonly LogBatch[]): void {
    for (const batch of batches) {
      this.batches.push(batch);
      this.bytes += batch.bytes.length;
      this.endOffset = batch.nextOffset;
    }
  }

  /** Takes from a queue that is not empty. `nextOffset` also passes markers and aborted records. */
  take(quota: Quota): { records: SourceRecord[]; lastRead: LogBatch } {
    const records: SourceRecord[] = [];
    let bytes = 0;
    let finished = 0;
    let lastRead: LogBatch | undefined;

    for (const batch of this.batches) {
      try {
        this.reading ??= batch.records(this.of.topic, this.of.partition, this.maxInflatedBytes);
      } catch (error) {
        // What stands before an unreadable batch is handed on first.
        if (lastRead) break;
        throw error;
      }
      lastRead = batch;
      let record: SizedRecord | undefined;
      while (records.length < quota.records && bytes < quota.bytes && (record = this.reading.next().value)) {
        // A fetch brings the whole batch around the offset that it asked for.
        const { offset } = record;
        if (offset < this.nextOffset) continue;
        records.push(record);
        bytes += record.size;
        this.nextOffset = offset + 1n;
      }
      const full = records.length >= quota.records || bytes >= quota.bytes;
      if (full && this.nextOffset < batch.nextOffset) break;
      this.reading = undefined;
      this.nextOffset = batch.nextOffset;
      this.bytes -= batch.bytes.length;
      finished++;
      if (full) break;
    }
    this.batches = this.batches.slice(finished);
    return { records, lastRead: lastRead as LogBatch };
  }
}
