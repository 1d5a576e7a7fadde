import { loadSettings } from '../platform/config/load-settings.js';
import { createLogger } from '../platform/observability/logger.js';
import { migrate } from '../platform/postgres/migrate.js';
import { openDatabase } from '../resources.js';
import { report } from './report.js';

export async function runMigrations({ json }: { json?: true }): Promise<void> {
  const settings = loadSettings();
  // The log shares standard output with the report.
  const database = await openDatabase(settings, createLogger(json ? 'silent' : settings.LOG_LEVEL));
  try {
    const ran = await migrate(database.writers);
    report(
      { ran },
      () => (ran.length > 0 ? ran.map((name) => `Ran ${name}`) : ['The tables are up to date.']),
      json,
    );
  } finally {
    await database.close();
  }
}
