import type { EntityMetadata } from 'typeorm';

/** What every writing transaction starts with, in one round trip. */
export function transactionPreamble(entities: readonly EntityMetadata[]): string {
  const tables = entities.map(({ tableName }) => tableName);
  const indexes = entities.flatMap(({ tableName, indices }) => [
    `${tableName}_pkey`,
    ...indices.map(({ name }) => name),
  ]);
  return [
    // Whatever the server's default: a statement must see what the last holder of a lock has committed.
    'SET TRANSACTION ISOLATION LEVEL READ COMMITTED',
    "SET LOCAL lock_timeout = '30s'",
    // Every look-up is by key. Statistics lag behind a fast-growing table, and would choose whole scans.
    'SET LOCAL enable_seqscan = off',
    'SET LOCAL jit = off',
    // pg_restore loads tables one by one and builds the indexes last. Until they are all there, write nothing.
    `LOCK TABLE ${tables.join(', ')} IN ACCESS SHARE MODE`,
    `SELECT ${indexes.map((index) => `'${index}'::regclass`).join(', ')} LIMIT 0`,
  ].join('; ');
}
