import type { QueryRunner } from 'typeorm';
import type { GroupPartition, Position, Span } from '../../kernel/records.js';
import type { Database } from '../postgres/database.js';
import { LostRangeRow, PositionRow } from './position-rows.js';

export class PositionMovedError extends Error {
  override readonly name = 'PositionMovedError';
}

/** Moves the positions with the caller's own writes, and keeps them locked until it commits. */
export async function movePositions(runner: QueryRunner, spans: readonly Span[]): Promise<void> {
  for (const { groupId, topic, partition, stored, reached } of spans.toSorted(
    (a, b) => a.partition - b.partition,
  )) {
    const { affected } = await runner.query(
      `UPDATE partition_positions SET next_offset = $6, fingerprint = $7
       WHERE (group_id, topic, partition, next_offset, fingerprint) = ($1, $2, $3, $4, $5)`,
      [
        groupId,
        topic,
        partition,
        stored.nextOffset,
        stored.fingerprint,
        reached.nextOffset,
        reached.fingerprint,
      ],
      true,
    );
    if (affected !== 1)
      throw new PositionMovedError(`The stored position of partition ${partition} has changed`);
  }
}

/** How far each group has read, as the database has it. */
export class Positions {
  constructor(private readonly database: Database) {}

  async all(groupId: string, topic: string): Promise<Map<number, Position>> {
    const rows = await this.database.read((manager) =>
      manager.findBy(PositionRow, { group_id: groupId, topic }),
    );
    return new Map(rows.map((row) => [row.partition, positionOf(row)]));
  }

  /** Waits for a transaction that is still moving it, such as the previous owner's last. */
  async open({ groupId, topic, partition }: GroupPartition): Promise<Position> {
    const [row] = await this.database.transaction((runner) =>
      runner.manager.query<[PositionRow]>(
        `INSERT INTO partition_positions AS stored VALUES ($1, $2, $3, 0, '')
         ON CONFLICT (group_id, topic, partition) DO UPDATE SET next_offset = stored.next_offset
         RETURNING *`,
        [groupId, topic, partition],
      ),
    );
    return positionOf(row);
  }

  /** Records that all from `stored` up to `nextOffset` is gone, and moves the position there. */
  async passLoss(of: GroupPartition, stored: Position, nextOffset: bigint): Promise<Position> {
    const { groupId, topic, partition } = of;
    const offsets = { first_offset: `${stored.nextOffset}`, last_offset: `${nextOffset - 1n}` };
    const range = { group_id: groupId, topic, partition, ...offsets };
    const reached = { nextOffset, fingerprint: '' };
    await this.database.transaction(async (runner) => {
      await movePositions(runner, [{ ...of, firstOffset: stored.nextOffset, stored, reached }]);
      await runner.manager.upsert(LostRangeRow, range, ['group_id', 'topic', 'partition', 'first_offset']);
    });
    return reached;
  }

  losses(groupId: string, topic: string): Promise<LostRangeRow[]> {
    return this.database.read((manager) =>
      manager.find(LostRangeRow, { where: { group_id: groupId, topic }, order: { noticed_at: 'ASC' } }),
    );
  }
}

function positionOf({ next_offset, fingerprint }: PositionRow): Position {
  return { nextOffset: BigInt(next_offset), fingerprint };
}
