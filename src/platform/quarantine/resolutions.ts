import type { EntityManager } from 'typeorm';
import type { Source, SourceRecord } from '../../kernel/records.js';
import { QuarantinedRecordRow, type Resolution } from './quarantined-record-row.js';

type Key = Source & { readonly digest: string };

export async function findInQuarantine(
  manager: EntityManager,
  { topic, partition, offset, digest }: Key,
): Promise<{ record: SourceRecord; isResolved: boolean } | null> {
  const row = await manager.findOneBy(QuarantinedRecordRow, {
    source_topic: topic,
    source_partition: partition,
    source_offset: offset.toString(),
    digest: Buffer.from(digest, 'hex'),
  });
  if (!row) return null;
  const record = {
    topic,
    partition,
    offset,
    timestampMs: row.record_time.getTime(),
    key: row.key,
    value: row.value,
  };
  return { record, isResolved: row.resolution !== null };
}

/** A record that is not there yet gets a row without its bytes, which makes it a duplicate when it comes. */
export async function resolveQuarantined(
  manager: EntityManager,
  { topic, partition, offset, digest }: Key,
  resolution: Resolution,
): Promise<void> {
  await manager.query(
    `INSERT INTO quarantined_records (source_topic, source_partition, source_offset, digest, resolution, reason, detail, record_time)
     VALUES ($1, $2, $3, decode($4, 'hex'), $5, 'invalid', 'its dismissal was read first; its bytes are in Kafka', now())
     ON CONFLICT (source_topic, source_partition, source_offset, digest) DO UPDATE SET resolution = $5`,
    [topic, partition, offset, digest, resolution],
  );
}
