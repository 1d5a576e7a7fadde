import { Column, Entity, Index, PrimaryGeneratedColumn } from 'typeorm';

export const RESOLUTIONS = ['retried', 'dismissed'] as const;
export type Resolution = (typeof RESOLUTIONS)[number];

/** An unreadable record whose key is short enough to be an id. */
export const HAS_ONLY_KEY = 'subject_id IS NULL AND length(key) <= 512';

@Entity('quarantined_records')
// The digest tells a replay from another record at the same offset of a recreated topic.
@Index('quarantined_records_source', ['source_topic', 'source_partition', 'source_offset', 'digest'], {
  unique: true,
})
@Index('quarantined_records_subject', ['subject_id', 'source_topic'])
@Index('quarantined_records_open', ['source_topic', 'id'], { where: 'resolution IS NULL' })
@Index('quarantined_records_key', ['key'], { where: HAS_ONLY_KEY })
export class QuarantinedRecordRow {
  @PrimaryGeneratedColumn({ type: 'bigint' }) id!: string;
  @Column('text') source_topic!: string;
  @Column('integer') source_partition!: number;
  @Column('bigint') source_offset!: string;
  @Column('bytea') digest!: Buffer;
  @Column('text') reason!: string;
  @Column('text') detail!: string;
  @Column({ type: 'text', collation: 'C', nullable: true }) subject_id!: string | null;
  @Column('timestamptz') record_time!: Date;
  @Column('bytea', { nullable: true }) key!: Buffer | null;
  @Column('bytea', { nullable: true }) value!: Buffer | null;
  @Column('timestamptz', { default: () => 'now()' }) quarantined_at!: Date;
  @Column('text', { nullable: true }) resolution!: Resolution | null;
}
