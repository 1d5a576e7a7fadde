import { Column, Entity, Index, PrimaryColumn } from 'typeorm';
import type { EventType } from '../../domain/account-event.js';
import type { DeclineReason } from '../../domain/funds.js';

// Properties are named as their columns, so that one type serves TypeORM's queries and plain SQL.
// bigint columns arrive as strings.

export const OWNS_EVENT_ID = "event_id IS NOT NULL AND reason IS DISTINCT FROM 'duplicate_event_id'";

@Entity('accounts')
@Index('accounts_with_gaps', ['account_id'], { where: 'gap_since IS NOT NULL' })
@Index('accounts_draining', ['account_id'], { where: 'draining' })
export class AccountRow {
  @PrimaryColumn('text', { collation: 'C' }) account_id!: string;
  @Column('text', { nullable: true }) currency!: string | null;
  @Column('bigint') balance_minor!: string;
  @Column('bigint') sequence!: string;
  @Column('bigint') ordinal!: string;
  @Column('bigint') parked_events!: string;
  @Column('boolean') draining!: boolean;
  @Column('timestamptz', { nullable: true }) gap_since!: Date | null;
}

/** What an entry and a parked event both keep of an event and its record. */
export abstract class ArrivalRow {
  @PrimaryColumn('text', { collation: 'C' }) account_id!: string;
  @PrimaryColumn('bigint') sequence!: string;
  @Column('bigint', { nullable: true }) amount_minor!: string | null;
  @Column('timestamptz') occurred_at!: Date;
  @Column('bigint') source_offset!: string;
  @Column('integer') source_partition!: number;
  /** False when `occurred_at` is the record's timestamp. */
  @Column('boolean') occurred_at_sent!: boolean;
  @Column('boolean') force!: boolean;
  @Column('text') type!: EventType;
  @Column('text', { nullable: true }) currency!: string | null;
  @Column({ type: 'text', collation: 'C', nullable: true }) event_id!: string | null;
  @Column('text') source_topic!: string;
  @Column('text', { nullable: true }) reference!: string | null;
  /** Text, since jsonb would reorder it and the driver would round its numbers. */
  @Column('text', { nullable: true }) metadata!: string | null;
}

@Entity('processed_events')
@Index('processed_events_event_id', ['account_id', 'event_id'], { unique: true, where: OWNS_EVENT_ID })
export class EntryRow extends ArrivalRow {
  @PrimaryColumn('bigint') ordinal!: string;
  @Column('bigint') balance_after_minor!: string;
  @Column('timestamptz', { default: () => 'now()' }) recorded_at!: Date;
  @Column('text', { nullable: true }) reason!: DeclineReason | null;
}

@Entity('parked_events')
@Index('parked_events_event_id', ['account_id', 'event_id'], { where: 'event_id IS NOT NULL' })
export class ParkedRow extends ArrivalRow {}
