import { hash } from 'node:crypto';
import { type EntityManager, IsNull, type QueryRunner } from 'typeorm';
import type { RecordBatch, Rejection, Source, SourceRecord } from '../../kernel/records.js';
import { largeCount } from '../large-count.js';
import { copyRows, type CopyTarget } from '../postgres/copy.js';
import type { Database } from '../postgres/database.js';
import { sizedPage } from '../postgres/sized-page.js';
import { QuarantinedRecordRow } from './quarantined-record-row.js';

function digestOf(value: Uint8Array | null): Buffer {
  return value === null ? Buffer.alloc(0) : hash('sha256', value, 'buffer');
}

/** The records of a batch that are in the quarantine already: the same source, with the same bytes. */
export async function findQuarantined(runner: QueryRunner, batch: RecordBatch): Promise<Set<SourceRecord>> {
  const found = new Set<SourceRecord>();
  for (const { topic, partition, firstOffset, reached } of batch.spans) {
    const rows = await runner.manager.query<Pick<QuarantinedRecordRow, 'source_offset' | 'digest'>[]>(
      `SELECT source_offset, digest FROM quarantined_records
       WHERE source_topic = $1 AND source_partition = $2 AND source_offset >= $3 AND source_offset < $4`,
      [topic, partition, firstOffset, reached.nextOffset],
    );
    if (rows.length === 0) continue;
    const records = batch.records.filter((record) => record.partition === partition);
    const byOffset = new Map(records.map((record) => [record.offset, record]));
    for (const { source_offset, digest } of rows) {
      const record = byOffset.get(BigInt(source_offset));
      if (record && digest.equals(digestOf(record.value))) found.add(record);
    }
  }
  return found;
}

/** For each record, why it was quarantined, or null. */
export async function findQuarantineReasons(
  manager: EntityManager,
  records: readonly (Source & Pick<SourceRecord, 'value'>)[],
): Promise<(string | null)[]> {
  const rows = await manager.query<{ reason: string | null }[]>(
    `SELECT (
       SELECT reason FROM quarantined_records
       WHERE (source_topic, source_partition, source_offset, digest) = (topic, partition, place, value_digest)
     ) FROM unnest($1::text[], $2::integer[], $3::bigint[], $4::bytea[])
       WITH ORDINALITY AS wanted (topic, partition, place, value_digest) ORDER BY ordinality`,
    [
      records.map(({ topic }) => topic),
      records.map(({ partition }) => partition),
      records.map(({ offset }) => offset),
      records.map(({ value }) => digestOf(value)),
    ],
  );
  return rows.map(({ reason }) => reason);
}

const rejections: CopyTarget<Rejection> = {
  table: 'quarantined_records',
  columns: [
    ...['source_topic', 'source_partition', 'source_offset', 'digest'],
    ...['reason', 'detail', 'subject_id', 'record_time', 'key', 'value'],
  ],
  write(out, { record, reason, detail, subjectId }) {
    out.text(record.topic);
    out.integer(record.partition);
    out.bigint(record.offset);
    out.bytes(digestOf(record.value));
    out.text(reason);
    out.text(detail);
    out.text(subjectId);
    out.timestamp(record.timestampMs);
    out.bytes(record.key);
    out.bytes(record.value);
  },
};

export function quarantine(runner: QueryRunner, rejected: readonly Rejection[]): Promise<void> {
  return copyRows(runner, rejections, [rejected]);
}

/** What the quarantine holds from one topic. */
export class Quarantine {
  private readonly counters = new Map<string, () => Promise<{ count: number }>>();

  constructor(private readonly database: Database) {}

  page(
    topic: string,
    filter: {
      afterId: string | null;
      subjectId: string | null;
      reason: string | null;
      isResolved: boolean;
      limit: number;
    },
  ): Promise<{ rows: QuarantinedRecordRow[]; more: boolean }> {
    return sizedPage(this.database, {
      from: `quarantined_records WHERE source_topic = $1 AND id > $2 AND resolution IS ${filter.isResolved ? 'NOT' : ''} NULL
        AND ($3::text IS NULL OR subject_id = $3) AND ($4::text IS NULL OR reason = $4)`,
      parameters: [topic, filter.afterId ?? 0, filter.subjectId, filter.reason],
      order: 'id',
      bytes: 'coalesce(length(key), 0) + coalesce(length(value), 0)',
      limit: filter.limit,
    });
  }

  withId(id: string): Promise<QuarantinedRecordRow | null> {
    return this.database.read((manager) => manager.findOneBy(QuarantinedRecordRow, { id }));
  }

  /** Those that are not resolved. */
  async count(topic: string): Promise<number> {
    const open = { source_topic: topic, resolution: IsNull() };
    const counter =
      this.counters.get(topic) ??
      largeCount(() =>
        this.database.read(async (manager) => ({ count: await manager.countBy(QuarantinedRecordRow, open) })),
      );
    this.counters.set(topic, counter);
    return (await counter()).count;
  }
}
