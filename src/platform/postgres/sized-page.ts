import type { Database } from './database.js';

/** A page ends with the row that takes it past this size. */
const MAX_PAGE_BYTES = 8 * 2 ** 20;

/** All but `parameters` and `limit` are SQL. */
interface PageRequest {
  readonly from: string;
  readonly parameters: readonly unknown[];
  readonly order: string;
  readonly bytes: string;
  readonly limit: number;
}

/** A page of rows that may each be large. */
export async function sizedPage<Row>(
  database: Database,
  { from, parameters, order, bytes, limit }: PageRequest,
): Promise<{ rows: Row[]; more: boolean }> {
  const rows = await database.query<Row & { more: boolean }>(
    `SELECT * FROM (
       SELECT *, lead(true, 1, false) OVER (ORDER BY ${order}) AS more,
         sum(${bytes}) OVER (ORDER BY ${order} ROWS UNBOUNDED PRECEDING EXCLUDE CURRENT ROW) AS bytes_before
       FROM (SELECT * FROM ${from} ORDER BY ${order} LIMIT ${limit + 1}) AS candidates
     ) AS page WHERE coalesce(bytes_before, 0) < ${MAX_PAGE_BYTES} ORDER BY ${order} LIMIT ${limit}`,
    [...parameters],
  );
  return { rows, more: rows.at(-1)?.more ?? false };
}
