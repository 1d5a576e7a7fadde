import type { EntityManager, QueryRunner } from 'typeorm';
import { arrayOf } from '../../../platform/postgres/binary-rows.js';
import { copyRows, type CopyTarget } from '../../../platform/postgres/copy.js';
import type { FoundHold, HoldKey } from '../../application/ledger-store.js';
import type { AccountChange } from '../../domain/account.js';
import type { OpenHold } from '../../domain/hold.js';
import { type OpenHoldRow, PLACES_HOLD } from './rows.js';

/* Only open holds have a row. The entry that placed a closed one shows that its id is used. */

export function openHoldOf(row: OpenHoldRow): OpenHold {
  return {
    accountId: row.account_id,
    holdId: row.hold_id,
    amountMinor: BigInt(row.amount_minor),
    remainingMinor: BigInt(row.remaining_minor),
    occurredAtMs: row.occurred_at.getTime(),
  };
}

export async function findHolds(manager: EntityManager, keys: readonly HoldKey[]): Promise<FoundHold[]> {
  if (keys.length === 0) return [];
  const rows = await manager.query<(OpenHoldRow & { open: true | null })[]>(
    `SELECT account AS account_id, id AS hold_id, held.*
     FROM (SELECT DISTINCT * FROM unnest($1::text[], $2::text[])) AS wanted (account, id)
     LEFT JOIN LATERAL (
       SELECT true AS open, amount_minor, remaining_minor, occurred_at FROM open_holds
       WHERE account_id = account AND hold_id = id OFFSET 0
     ) AS held ON true
     WHERE coalesce(open, (
       SELECT true FROM processed_events WHERE account_id = account AND hold_id = id AND ${PLACES_HOLD}
     ))`,
    keyArrays(keys),
  );
  return rows.map((row) => ({
    accountId: row.account_id,
    holdId: row.hold_id,
    hold: row.open ? openHoldOf(row) : 'closed',
  }));
}

export async function saveHolds(runner: QueryRunner, changes: readonly AccountChange[]): Promise<void> {
  const ended = changes.flatMap(({ endedHolds }) => endedHolds);
  if (ended.length > 0) {
    await runner.query(
      `DELETE FROM open_holds WHERE ctid = ANY (ARRAY(
         SELECT (SELECT ctid FROM open_holds WHERE account_id = account AND hold_id = id)
         FROM unnest($1::text[], $2::text[]) AS ended (account, id)
       ))`,
      keyArrays(ended),
    );
  }
  await copyRows(
    runner,
    holdTarget,
    changes.map(({ newHolds }) => newHolds),
  );
}

const holdTarget: CopyTarget<OpenHold> = {
  table: 'open_holds',
  columns: ['account_id', 'hold_id', 'amount_minor', 'remaining_minor', 'occurred_at'],
  write(out, hold) {
    out.text(hold.accountId);
    out.text(hold.holdId);
    out.bigint(hold.amountMinor);
    out.bigint(hold.remainingMinor);
    out.timestamp(hold.occurredAtMs);
  },
};

function keyArrays(keys: readonly HoldKey[]): Buffer[] {
  return [arrayOf('text', keys, ({ accountId }) => accountId), arrayOf('text', keys, ({ holdId }) => holdId)];
}
