import { TypeOrmLedgerSnapshot } from '../ledger/adapters/typeorm/typeorm-ledger-snapshot.js';
import { type Difference, verifyLedger } from '../ledger/application/verify-ledger.js';
import { loadSettings } from '../platform/config/load-settings.js';
import { createLogger } from '../platform/observability/logger.js';
import { assertMigrated } from '../platform/postgres/migrate.js';
import { openDatabase } from '../resources.js';
import { printable } from './api-client.js';
import { report } from './report.js';

export async function verify({ json }: { json?: true }): Promise<void> {
  const settings = loadSettings();
  // The log shares standard output with the report.
  const database = await openDatabase(settings, createLogger(json ? 'silent' : settings.LOG_LEVEL));
  try {
    await assertMigrated(database.writers);
    const found: Difference[] = [];
    const { accounts, entries, differences } = await database.snapshot((manager) =>
      verifyLedger(new TypeOrmLedgerSnapshot(manager), ({ accountId, difference }) => {
        if (json) found.push({ accountId, difference });
        else console.log(printable(`${JSON.stringify(accountId)}: ${difference}`));
      }),
    );
    const totals = `Accounts: ${accounts}. Entries: ${entries}. Accounts that differ: ${differences}.`;
    report({ accounts, entries, differences: found }, () => [totals], json);
    if (differences > 0) process.exitCode = 1;
  } finally {
    await database.close();
  }
}
