import { loadSettings } from '../platform/config/load-settings.js';
import { createLogger } from '../platform/observability/logger.js';
import { migrate } from '../platform/postgres/migrate.js';
import { openDatabase } from '../resources.js';

export async function runMigrations(): Promise<void> {
  const settings = loadSettings();
  const database = await openDatabase(settings, createLogger(settings.LOG_LEVEL));
  try {
    const ran = await migrate(database.writers);
    console.log(ran.length > 0 ? ran.map((name) => `Ran ${name}`).join('\n') : 'The tables are up to date.');
  } finally {
    await database.close();
  }
}
