import { Column, Entity, type EntityManager, Generated, Index, PrimaryColumn } from 'typeorm';
import type { RecordBatch } from '../../../kernel/records.js';
import { coalesce } from '../../../platform/coalesce.js';
import type { Database } from '../../../platform/postgres/database.js';
import { idOrder } from '../../../platform/postgres/id-order.js';
import { timestampOf } from '../../../platform/postgres/timestamp.js';
import type { ListedRepair, RepairQueries } from '../../application/request-repairs.js';
import {
  aimOf,
  decodeRepair,
  encodeRepair,
  type RecordedRepair,
  type Repair,
  type RepairResult,
} from '../../domain/repair.js';

const IS_DISMISSAL = "action = 'dismiss_parked' AND outcome = 'applied'";

@Entity('repairs')
@Index('repairs_position', ['position'])
@Index('repairs_account', ['account_id', 'position'])
@Index('repairs_aim', ['aim'])
@Index('repairs_dismissals', ['requested_at', 'source_offset'], { where: IS_DISMISSAL })
export class RepairRow {
  @PrimaryColumn('text') id!: string;
  @Column('bigint') @Generated('increment') position!: string;
  @Column('text') action!: string;
  @Column({ type: 'text', collation: 'C', nullable: true }) account_id!: string | null;
  @Column({ type: 'text', collation: 'C' }) aim!: string;
  /** The JSON that came through Kafka, with who asked and why. */
  @Column('text') record!: string;
  @Column('text') outcome!: RepairResult['outcome'];
  @Column('text', { nullable: true }) detail!: string | null;
  @Column('timestamptz') requested_at!: Date;
  @Column('text') source_topic!: string;
  @Column('integer') source_partition!: number;
  @Column('bigint') source_offset!: string;
}

function repairOf(row: RepairRow): ListedRepair {
  const { position, outcome, detail, source_topic: topic, source_partition: partition } = row;
  const source = {
    topic,
    partition,
    offset: BigInt(row.source_offset),
    timestampMs: row.requested_at.getTime(),
  };
  return { repair: decodeRepair(Buffer.from(row.record)) as Repair, position, outcome, detail, source };
}

export async function recordRepair(
  manager: EntityManager,
  { repair, source, outcome, detail }: RecordedRepair,
): Promise<void> {
  await manager.insert(RepairRow, {
    id: repair.id,
    action: repair.action,
    account_id: repair.accountId,
    aim: aimOf(repair),
    record: encodeRepair(repair),
    outcome,
    detail,
    requested_at: new Date(source.timestampMs),
    source_topic: source.topic,
    source_partition: source.partition,
    source_offset: source.offset.toString(),
  });
}

export async function filterRepaired(manager: EntityManager, ids: readonly string[]): Promise<string[]> {
  const rows = await manager.query<{ id: string }[]>('SELECT id FROM repairs WHERE id = ANY($1)', [ids]);
  return rows.map(({ id }) => id);
}

/** Only a replay has records from before a dismissal, so this seldom finds any. */
export async function findDismissals(
  manager: EntityManager,
  { records, spans }: RecordBatch,
): Promise<RecordedRepair[]> {
  const earliestMs = records.reduce((ms, { timestampMs }) => Math.min(ms, timestampMs), Infinity);
  const rows = await manager.query<RepairRow[]>(
    `SELECT * FROM repairs WHERE ${IS_DISMISSAL} AND (requested_at > $1 OR source_offset > ANY($2::bigint[]))`,
    [timestampOf(earliestMs), spans.map(({ firstOffset }) => firstOffset)],
  );
  return rows.map(repairOf);
}

export async function unpark(manager: EntityManager, accountId: string, sequence: number): Promise<void> {
  await manager.query(
    `WITH gone AS (DELETE FROM parked_events WHERE account_id = $1 AND sequence = $2)
     UPDATE accounts SET parked_events = parked_events - 1, gap_since = CASE WHEN parked_events > 1 THEN gap_since END
     WHERE account_id = $1`,
    [accountId, sequence],
  );
}

export class TypeOrmRepairQueries implements RepairQueries {
  constructor(private readonly database: Database) {}

  readonly withId = coalesce(async (ids: readonly string[]) => {
    const found = new Map((await this.find('id = ANY($1)', ids)).map((one) => [one.repair.id, one]));
    return ids.map((id) => found.get(id) ?? null);
  });

  async withAim(aim: string): Promise<RecordedRepair | null> {
    return (await this.find("aim = $1 AND outcome = 'applied' ORDER BY position", aim)).at(-1) ?? null;
  }

  readonly list: RepairQueries['list'] = (accountId, { afterId, newestFirst, limit }) => {
    const { beyond, order } = idOrder('position', '$2', newestFirst);
    const which = `($1::text IS NULL OR account_id = $1) AND ${beyond} ORDER BY ${order} LIMIT $3`;
    return this.find(which, accountId, afterId, limit);
  };

  private async find(which: string, ...parameters: unknown[]): Promise<ListedRepair[]> {
    return (await this.database.query<RepairRow>(`SELECT * FROM repairs WHERE ${which}`, parameters)).map(
      repairOf,
    );
  }
}
