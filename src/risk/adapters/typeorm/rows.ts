import { Column, Entity, Generated, Index, PrimaryColumn } from 'typeorm';
import type { Verdict } from '../../domain/evaluate.js';

const ID = { type: 'text', collation: 'C' } as const;

/** A row to lock, with a random stamp that each transaction changes. */
@Entity('risk_users')
export class UserRow {
  @PrimaryColumn(ID) user_id!: string;
  @Column('bigint') stamp!: string;
  @Column('bigint', { nullable: true }) previous_stamp!: string | null;
}

@Entity('risk_window_events')
@Index('risk_window_events_age', ['stored_at'])
export class WindowEventRow {
  @PrimaryColumn(ID) user_id!: string;
  @PrimaryColumn('bigint') timestamp_ms!: string;
  @PrimaryColumn(ID) identity!: string;
  @Column('timestamptz', { default: () => 'now()' }) stored_at!: Date;
  @Column('bytea') record!: Buffer;
}

@Entity('risk_decisions')
@Index('risk_decisions_of_user', ['user_id', 'id'])
@Index('risk_decisions_flagged', ['verdict', 'id'], { where: "verdict <> 'allow'" })
@Index('risk_decisions_waiting', ['stored_at'], { where: 'verdict IS NULL' })
export class DecisionRow {
  @PrimaryColumn(ID) user_id!: string;
  @PrimaryColumn(ID) identity!: string;
  @Column('bigint') @Generated('increment') id!: string;
  @Column('text') type!: string;
  @Column('bigint') timestamp_ms!: string;
  @Column('bigint', { nullable: true }) amount_minor!: string | null;
  @Column('text', { nullable: true }) currency!: string | null;
  @Column('text', { nullable: true }) verdict!: Verdict | null;
  @Column('text') hits!: string;
  @Column('text') rules_version!: string;
  @Column('timestamptz', { default: () => 'now()' }) stored_at!: Date;
  @Column('timestamptz') decided_at!: Date;
  /** The instance that set it aside to wait. */
  @Column('bigint', { nullable: true }) keeper!: string | null;
  @Column('text') source_topic!: string;
  @Column('integer') source_partition!: number;
  @Column('bigint') source_offset!: string;
}
