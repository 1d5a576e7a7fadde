import { messageOf, UserError } from './kernel/user-error.js';
import { ledgerSchema } from './ledger/adapters/typeorm/ledger-schema.js';
import type { Role, Settings } from './platform/config/settings.js';
import type { Logger } from './platform/observability/logger.js';
import { Database } from './platform/postgres/database.js';
import { platformSchema } from './platform/postgres/platform-schema.js';
import { riskSchema } from './risk/adapters/typeorm/risk-schema.js';
import { webhooksSchema } from './webhooks/adapters/typeorm/webhooks-schema.js';

/* The topics and tables of all capabilities together. */

/** Those without which these roles cannot run. */
export function topicsOf(settings: Settings, roles: readonly Role[] = settings.ROLES): string[] {
  const { ACCOUNT_EVENTS_TOPIC, ENTRIES_TOPIC, WEBHOOK_DELIVERIES_TOPIC } = settings;
  const needs: Record<Role, (string | undefined)[]> = {
    api: [ACCOUNT_EVENTS_TOPIC],
    ledger: [ACCOUNT_EVENTS_TOPIC, ENTRIES_TOPIC],
    'webhook-receiver': [WEBHOOK_DELIVERIES_TOPIC],
    'webhook-store': [WEBHOOK_DELIVERIES_TOPIC, ACCOUNT_EVENTS_TOPIC],
    risk: [settings.RISK_EVENTS_TOPIC, settings.RISK_DECISIONS_TOPIC],
  };
  return [...new Set(roles.flatMap((role) => needs[role]))].filter((topic) => topic !== undefined);
}

export async function openDatabase({ DATABASE_URL }: Settings, logger: Logger): Promise<Database> {
  if (DATABASE_URL === undefined) throw new UserError('DATABASE_URL is required.');
  return Database.connect(
    DATABASE_URL,
    [platformSchema, ledgerSchema, webhooksSchema, riskSchema],
    logger,
  ).catch((error: unknown) => {
    throw new UserError(`PostgreSQL (DATABASE_URL) cannot be used: ${messageOf(error)}`);
  });
}
