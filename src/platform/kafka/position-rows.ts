import { Column, Entity, PrimaryColumn } from 'typeorm';

@Entity('partition_positions')
export class PositionRow {
  @PrimaryColumn('text') group_id!: string;
  @PrimaryColumn('text') topic!: string;
  @PrimaryColumn('integer') partition!: number;
  @Column('bigint') next_offset!: string;
  @Column('text') fingerprint!: string;
}

/** Offsets that Kafka deleted before the group read them. */
@Entity('lost_ranges')
export class LostRangeRow {
  @PrimaryColumn('text') group_id!: string;
  @PrimaryColumn('text') topic!: string;
  @PrimaryColumn('integer') partition!: number;
  @PrimaryColumn('bigint') first_offset!: string;
  @Column('bigint') last_offset!: string;
  @Column('timestamptz', { default: () => 'now()' }) noticed_at!: Date;
}
