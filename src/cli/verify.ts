import { TypeOrmLedgerSnapshot } from '../ledger/adapters/typeorm/typeorm-ledger-snapshot.js';
import { verifyLedger } from '../ledger/application/verify-ledger.js';
import { loadSettings } from '../platform/config/load-settings.js';
import { createLogger } from '../platform/observability/logger.js';
import { assertMigrated } from '../platform/postgres/migrate.js';
import { openDatabase } from '../resources.js';

export async function verify(): Promise<void> {
  const settings = loadSettings();
  const database = await openDatabase(settings, createLogger(settings.LOG_LEVEL));
  try {
    await assertMigrated(database.writers);
    const { accounts, entries, differences } = await database.snapshot((manager) =>
      verifyLedger(new TypeOrmLedgerSnapshot(manager), ({ accountId, difference }) => {
        console.log(`${JSON.stringify(accountId)}: ${difference}`);
      }),
    );
    console.log(`Accounts: ${accounts}. Entries: ${entries}. Accounts that differ: ${differences}.`);
    if (differences > 0) process.exitCode = 1;
  } finally {
    await database.close();
  }
}
