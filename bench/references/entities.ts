import 'reflect-metadata';
import { Column, CreateDateColumn, DataSource, Entity, Index, PrimaryColumn } from 'typeorm';
import { variable } from './environment.js';

@Entity('accounts')
export class Account {
  @PrimaryColumn('text', { name: 'account_id', collation: 'C' }) accountId!: string;
  @Column('bigint', { name: 'balance_minor' }) balanceMinor!: string;
  @Column('bigint') sequence!: string;
  @Column('text') currency!: string;
}

@Entity('processed_events')
@Index(['accountId', 'eventId'], { unique: true })
export class ProcessedEvent {
  @PrimaryColumn('text', { name: 'account_id', collation: 'C' }) accountId!: string;
  @PrimaryColumn('bigint') sequence!: string;
  @Column({ type: 'text', collation: 'C' }) eventId!: string;
  @Column('text') type!: string;
  @Column('bigint') amountMinor!: string;
  @Column('text') currency!: string;
  @Column('text', { nullable: true }) reason!: string | null;
  @Column('bigint') balanceAfterMinor!: string;
  @Column('text') reference!: string;
  @Column('timestamptz') occurredAt!: Date;
  @CreateDateColumn({ type: 'timestamptz' }) recordedAt!: Date;
}

export function openDataSource({ createTables }: { createTables: boolean }): Promise<DataSource> {
  return new DataSource({
    type: 'postgres',
    url: variable('DATABASE_URL'),
    entities: [Account, ProcessedEvent],
    synchronize: createTables,
  }).initialize();
}
