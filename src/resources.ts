import { messageOf, UserError } from './kernel/user-error.js';
import { ledgerSchema } from './ledger/adapters/typeorm/ledger-schema.js';
import type { Settings } from './platform/config/settings.js';
import type { Logger } from './platform/observability/logger.js';
import { Database } from './platform/postgres/database.js';
import { platformSchema } from './platform/postgres/platform-schema.js';

/* The topics and tables of all capabilities together. */

export function topicsOf(settings: Settings): string[] {
  return [settings.ACCOUNT_EVENTS_TOPIC, settings.ENTRIES_TOPIC].filter((topic) => topic !== undefined);
}

export async function openDatabase({ DATABASE_URL }: Settings, logger: Logger): Promise<Database> {
  if (DATABASE_URL === undefined) throw new UserError('DATABASE_URL is required.');
  return Database.connect(DATABASE_URL, [platformSchema, ledgerSchema], logger).catch((error: unknown) => {
    throw new UserError(`PostgreSQL (DATABASE_URL) cannot be used: ${messageOf(error)}`);
  });
}
