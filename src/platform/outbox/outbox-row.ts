import { Column, Entity, PrimaryColumn, PrimaryGeneratedColumn } from 'typeorm';

@Entity('outbox')
export class OutboxRow {
  @PrimaryColumn('text') channel!: string;
  @PrimaryGeneratedColumn({ type: 'bigint' }) id!: string;
  @Column('uuid', { nullable: true }) tag!: string | null;
  /** Many records, packed. */
  @Column('text') records!: string;
}
