import type { EntityManager } from 'typeorm';
import { pagesOf } from '../../../platform/postgres/cursor.js';
import type { Database } from '../../../platform/postgres/database.js';
import { writesHaveEnded } from '../../../platform/postgres/open-writes.js';
import { timestampOf } from '../../../platform/postgres/timestamp.js';
import type { PastBalances, Period, Statement } from '../../application/past-balances.js';
import { MOVEMENT_TYPES } from '../../domain/account-event.js';
import { STRETCH_ENTRIES, stretchEntries, SUMMARY_COLUMNS, WALK_INDEXES } from './checkpoints.js';
import { entryOf } from './event-rows.js';

/** Each may need a stretch of entries read one by one. */
const ACCOUNTS_PER_QUERY = 100;

/** All of an account's stretches. The last is still growing, and has no checkpoint. */
const stretchesOf = (accountId: string): string => `
  SELECT account_id, sequence, ordinal, ${STRETCH_ENTRIES} AS length, ${SUMMARY_COLUMNS}
  FROM checkpoints WHERE account_id = ${accountId}
  UNION ALL
  SELECT account_id, sequence, ordinal, entry_count % ${STRETCH_ENTRIES}, NULL, NULL, NULL, NULL, NULL, NULL, NULL
  FROM accounts WHERE account_id = ${accountId}`;

const ENTRIES = stretchEntries('stretch', 'stretch.length');

// An empty checkpoint's comparisons are null, so its entries are read.
const BALANCES_AT = `
  SELECT (
    SELECT coalesce(sum(CASE
      WHEN first_occurred_at > $2 OR first_recorded_at >= $3 THEN 0
      WHEN last_recorded_at < $3 AND last_occurred_at <= $2 THEN total_minor
      WHEN last_recorded_at < $3 THEN sums[width_bucket($2::timestamptz, times)]
      ELSE (SELECT sum(change_minor) FROM (${ENTRIES}) AS entries WHERE occurred_at <= $2 AND recorded_at < $3)
    END), 0) FROM (${stretchesOf('id')}) AS stretch
  ) AS balance_minor
  FROM unnest($1::text[]) WITH ORDINALITY AS wanted (id) ORDER BY ordinality`;

const MOVEMENTS = `
  SELECT entries.* FROM (
    SELECT * FROM (${stretchesOf('$1')}) AS stretches
    WHERE (last_occurred_at >= $2 AND first_occurred_at < $3) IS NOT FALSE OFFSET 0
  ) AS stretch, LATERAL (${ENTRIES}) AS entries
  WHERE occurred_at >= $2 AND occurred_at < $3 AND recorded_at < $4 AND reason IS NULL AND type = ANY($5)
  ORDER BY occurred_at, entries.sequence, entries.ordinal`;

export class TypeOrmPastBalances implements PastBalances {
  constructor(private readonly database: Database) {}

  async at(accountIds: readonly string[], atMs: number, recordedBeforeMs: number): Promise<bigint[]> {
    await writesHaveEnded(this.database, recordedBeforeMs);
    const balances: bigint[] = [];
    for (let start = 0; start < accountIds.length; start += ACCOUNTS_PER_QUERY) {
      const some = accountIds.slice(start, start + ACCOUNTS_PER_QUERY);
      const found = await this.database.read((outer) =>
        outer.transaction(async (manager) => {
          await manager.query(WALK_INDEXES);
          return balancesAt(manager, some, atMs, recordedBeforeMs);
        }),
      );
      balances.push(...found);
    }
    return balances;
  }

  async statement(
    accountId: string,
    { fromMs, toMs, recordedBeforeMs }: Period,
    use: (statement: Statement) => Promise<void>,
  ): Promise<void> {
    await writesHaveEnded(this.database, recordedBeforeMs);
    await this.database.download(async (manager) => {
      await manager.query(WALK_INDEXES);
      // Times are whole milliseconds.
      const [opening] = await balancesAt(manager, [accountId], fromMs - 1, recordedBeforeMs);
      const parameters = [accountId, ...[fromMs, toMs, recordedBeforeMs].map(timestampOf), MOVEMENT_TYPES];
      await use({
        openingBalanceMinor: opening as bigint,
        movements: pagesOf(manager, MOVEMENTS, entryOf, parameters),
      });
    });
  }
}

async function balancesAt(
  manager: EntityManager,
  accountIds: readonly string[],
  atMs: number,
  recordedBeforeMs: number,
): Promise<bigint[]> {
  const rows = await manager.query<{ balance_minor: string }[]>(BALANCES_AT, [
    accountIds,
    timestampOf(atMs),
    timestampOf(recordedBeforeMs),
  ]);
  return rows.map(({ balance_minor }) => BigInt(balance_minor));
}
