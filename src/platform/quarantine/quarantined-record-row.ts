import { Column, Entity, Index, PrimaryGeneratedColumn } from 'typeorm';

@Entity('quarantined_records')
// The digest tells a replay from another record at the same offset of a recreated topic.
@Index('quarantined_records_source', ['source_topic', 'source_partition', 'source_offset', 'digest'], {
  unique: true,
})
@Index('quarantined_records_subject', ['subject_id', 'source_topic'])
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
}
