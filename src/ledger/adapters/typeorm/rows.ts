import { Column, Entity, Index, PrimaryColumn } from 'typeorm';
import type { EventType } from '../../domain/account-event.js';
import type { DeclineReason } from '../../domain/entry.js';

// Properties are named as their columns, so that one type serves TypeORM's queries and plain SQL.
// bigint columns arrive as strings.

export const OWNS_EVENT_ID = "event_id IS NOT NULL AND reason IS DISTINCT FROM 'duplicate_event_id'";
export const PLACES_HOLD = "hold_id IS NOT NULL AND type = 'hold' AND reason IS NULL";

@Entity('accounts')
@Index('accounts_with_gaps', ['account_id'], { where: 'gap_since IS NOT NULL' })
@Index('accounts_draining', ['account_id'], { where: 'draining' })
export class AccountRow {
  @PrimaryColumn('text', { collation: 'C' }) account_id!: string;
  @Column('text', { nullable: true }) currency!: string | null;
  @Column('bigint') balance_minor!: string;
  @Column('bigint') sequence!: string;
  @Column('bigint') ordinal!: string;
  @Column('bigint') overdraft_minor!: string;
  @Column('numeric') held_minor!: string;
  @Column('boolean') frozen!: boolean;
  @Column('bigint', { nullable: true }) opened_sequence!: string | null;
  @Column('numeric') drift_minor!: string;
  @Column('bigint') entry_count!: string;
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
  @Column({ type: 'text', collation: 'C', nullable: true }) hold_id!: string | null;
  @Column('boolean', { nullable: true }) final!: boolean | null;
  @Column('bigint', { nullable: true }) reverses!: string | null;
  @Column({ type: 'text', collation: 'C', nullable: true }) reverses_event_id!: string | null;
  @Column('bigint', { nullable: true }) expected_balance_minor!: string | null;
  @Column('text') source_topic!: string;
  @Column('text', { nullable: true }) reference!: string | null;
  /** Text, since jsonb would reorder it and the driver would round its numbers. */
  @Column('text', { nullable: true }) metadata!: string | null;
}

@Entity('processed_events')
@Index('processed_events_event_id', ['account_id', 'event_id'], { unique: true, where: OWNS_EVENT_ID })
@Index('processed_events_hold_id', ['account_id', 'hold_id'], { unique: true, where: PLACES_HOLD })
@Index('processed_events_reversed', ['account_id', 'reversed_sequence', 'reversed_ordinal'], {
  unique: true,
  where: 'reversed_sequence IS NOT NULL',
})
@Index('processed_events_drift', ['account_id', 'sequence', 'ordinal'], { where: 'drift_changed' })
export class EntryRow extends ArrivalRow {
  @PrimaryColumn('bigint') ordinal!: string;
  @Column('bigint') balance_after_minor!: string;
  @Column('timestamptz', { default: () => 'now()' }) recorded_at!: Date;
  @Column('text', { nullable: true }) reason!: DeclineReason | null;
  @Column('bigint') change_minor!: string;
  /** Null for false, which takes no room. */
  @Column('boolean', { nullable: true }) drift_changed!: true | null;
  @Column('bigint', { nullable: true }) reversed_sequence!: string | null;
  @Column('bigint', { nullable: true }) reversed_ordinal!: string | null;
}

@Entity('parked_events')
@Index('parked_events_event_id', ['account_id', 'event_id'], { where: 'event_id IS NOT NULL' })
export class ParkedRow extends ArrivalRow {}

@Entity('open_holds')
@Index('open_holds_age', ['occurred_at', 'account_id', 'hold_id'])
export class OpenHoldRow {
  @PrimaryColumn('text', { collation: 'C' }) account_id!: string;
  @PrimaryColumn('text', { collation: 'C' }) hold_id!: string;
  @Column('bigint') amount_minor!: string;
  @Column('bigint') remaining_minor!: string;
  @Column('timestamptz') occurred_at!: Date;
}

/** All but the key is null until the checkpoint is filled. */
@Entity('checkpoints')
@Index('checkpoints_empty', ['account_id'], { where: 'times IS NULL' })
export class CheckpointRow {
  @PrimaryColumn('text', { collation: 'C' }) account_id!: string;
  @PrimaryColumn('bigint') sequence!: string;
  @PrimaryColumn('bigint') ordinal!: string;
  @Column('timestamptz', { nullable: true }) first_occurred_at!: Date | null;
  @Column('timestamptz', { nullable: true }) last_occurred_at!: Date | null;
  @Column('timestamptz', { nullable: true }) first_recorded_at!: Date | null;
  @Column('timestamptz', { nullable: true }) last_recorded_at!: Date | null;
  @Column('numeric', { nullable: true }) total_minor!: string | null;
  @Column('timestamptz', { array: true, nullable: true }) times!: Date[] | null;
  @Column('numeric', { array: true, nullable: true }) sums!: string[] | null;
}
