import { Column, Entity, Index, PrimaryColumn, PrimaryGeneratedColumn } from 'typeorm';
import type { Status } from '../../domain/delivery.js';

@Entity('webhook_deliveries')
@Index('webhook_deliveries_key', ['source', 'key', 'variant'], { unique: true })
@Index('webhook_deliveries_status', ['source', 'status', 'id'])
@Index('webhook_deliveries_correlation', ['correlation_ids'], { type: 'gin' })
export class DeliveryRow {
  @PrimaryColumn({ type: 'text', collation: 'C' }) source!: string;
  @PrimaryGeneratedColumn({ type: 'bigint' }) id!: string;
  @Column({ type: 'text', collation: 'C' }) key!: string;
  /** Empty for the first delivery with its key, and the digest for each other content. */
  @Column({ type: 'text', collation: 'C' }) variant!: string;
  @Column('text') digest!: string;
  @Column({ type: 'text', collation: 'C' }) status!: Status;
  @Column('text', { nullable: true }) cause!: string | null;
  @Column({ type: 'text', collation: 'C', array: true }) correlation_ids!: string[];
  @Column('timestamptz') received_at!: Date;
  @Column('timestamptz', { default: () => 'now()' }) stored_at!: Date;
  @Column('text', { nullable: true }) replayed_by!: string | null;
  @Column('text') headers!: string;
  @Column('text') events!: string;
  @Column('bytea') body!: Buffer;
}
