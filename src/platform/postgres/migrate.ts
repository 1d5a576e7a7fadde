import { type DataSource, MigrationExecutor } from 'typeorm';
import { messageOf, UserError } from '../../kernel/user-error.js';

/** Runs the pending migrations in one transaction, and names them. Of instances that boot together, one does it. */
export async function migrate(dataSource: DataSource): Promise<string[]> {
  const [{ server_encoding }] = await dataSource.query<[{ server_encoding: string }]>('SHOW server_encoding');
  // In any other encoding, one event with a foreign letter would fail its whole batch.
  if (server_encoding !== 'UTF8')
    throw new UserError(`The database's encoding is ${server_encoding}; it must be UTF8.`);

  return dataSource
    .transaction('READ COMMITTED', async (manager) => {
      await manager.query("SELECT pg_advisory_xact_lock(hashtext('convoy-ledger migrations'))");
      const executed = await new MigrationExecutor(
        dataSource,
        manager.queryRunner,
      ).executePendingMigrations();
      return executed.map(({ name }) => name);
    })
    .catch((error: unknown) => {
      throw new UserError(`The migrations failed, and changed nothing: ${messageOf(error)}`);
    });
}

export async function assertMigrated(dataSource: DataSource): Promise<void> {
  const pending = await new MigrationExecutor(dataSource).getPendingMigrations();
  if (pending.length > 0)
    throw new UserError('The tables are not up to date. Run "convoy-ledger migrate" first.');
}
