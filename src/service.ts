import { AppModule } from './app.module.js';
import { messageOf, UserError } from './kernel/user-error.js';
import { needsDatabase } from './platform/config/load-settings.js';
import type { Settings } from './platform/config/settings.js';
import { createHttpApplication } from './platform/http/http-server.js';
import { BatchTransport } from './platform/kafka/batch-transport.js';
import { createKafka } from './platform/kafka/client.js';
import { checkRoomIn, checkTopics, withAdmin } from './platform/kafka/topics.js';
import type { Logger } from './platform/observability/logger.js';
import type { Database } from './platform/postgres/database.js';
import { assertMigrated, migrate } from './platform/postgres/migrate.js';
import { openDatabase, topicsOf } from './resources.js';

export interface Service {
  readonly url: string;
  /** Finishes the work under way, commits it, leaves the consumer group, and only then closes the database. */
  stop(): Promise<void>;
}

/** Starts one instance on the servers that the settings name. */
export async function startService(settings: Settings, logger: Logger): Promise<Service> {
  const kafka = createKafka(settings);
  await withAdmin(kafka, async (admin) => {
    const topics = topicsOf(settings);
    await checkTopics(admin, topics);
    if (topics.includes(settings.WEBHOOK_DELIVERIES_TOPIC))
      await checkRoomIn(admin, settings.WEBHOOK_DELIVERIES_TOPIC);
  });

  const database = needsDatabase(settings) ? await openDatabase(settings, logger) : null;
  let stop = async (): Promise<void> => database?.close();
  try {
    if (database) await prepare(database, settings, logger);
    const root = AppModule.on({ settings, logger, kafka, database });
    const keyless = { prefix: '/webhooks/', maxBodyBytes: settings.WEBHOOK_MAX_BODY_KIB * 1024 };
    const app = await createHttpApplication(root, settings.API_KEYS ?? [], keyless, logger);
    stop = () => app.close().then(() => database?.close());
    if (database) app.connectMicroservice({ strategy: app.get(BatchTransport) });
    await app.listen(settings.PORT, settings.HOST).catch((error: unknown) => {
      throw new UserError(
        `Cannot listen on HOST ${settings.HOST} and PORT ${settings.PORT}: ${listenFault(error)}.`,
      );
    });
    await app.startAllMicroservices();
    return { url: await app.getUrl(), stop };
  } catch (error) {
    await stop();
    throw error;
  }
}

async function prepare({ writers }: Database, settings: Settings, logger: Logger): Promise<void> {
  if (settings.MIGRATE_ON_BOOT) {
    for (const migration of await migrate(writers)) logger.info({ migration }, 'Ran a migration');
  }
  await assertMigrated(writers);
}

function listenFault(error: unknown): string {
  return (error as NodeJS.ErrnoException).code === 'EADDRINUSE'
    ? 'the port is already in use'
    : messageOf(error);
}
