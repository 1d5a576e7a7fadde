import type { EntityManager } from 'typeorm';

const ROWS_PER_PAGE = 1_000;

/** Reads a large result a page at a time. `manager` must be in a transaction, with no other cursor open. */
export async function* pagesOf<Item>(
  manager: EntityManager,
  sql: string,
  itemOf: (row: never) => Item,
  parameters: unknown[] = [],
): AsyncGenerator<Item[]> {
  await manager.query(`DECLARE pages NO SCROLL CURSOR FOR ${sql}`, parameters);
  for (;;) {
    const rows = await manager.query<never[]>(`FETCH ${ROWS_PER_PAGE} FROM pages`);
    if (rows.length > 0) yield rows.map(itemOf);
    if (rows.length < ROWS_PER_PAGE) break;
  }
  await manager.query('CLOSE pages');
}
