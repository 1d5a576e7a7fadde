import { AppModule } from './app.module.js';
import { messageOf, UserError } from './kernel/user-error.js';
import type { Settings } from './platform/config/settings.js';
import { createHttpApplication } from './platform/http/http-server.js';
import { BatchTransport } from './platform/kafka/batch-transport.js';
import { createKafka } from './platform/kafka/client.js';
import { checkTopics, withAdmin } from './platform/kafka/topics.js';
import type { Logger } from './platform/observability/logger.js';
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
  await withAdmin(kafka, (admin) => checkTopics(admin, topicsOf(settings)));

  const database = await openDatabase(settings, logger);
  let stop = (): Promise<void> => database.close();
  try {
    if (settings.MIGRATE_ON_BOOT) {
      for (const migration of await migrate(database.writers)) logger.info({ migration }, 'Ran a migration');
    }
    await assertMigrated(database.writers);

    const root = AppModule.on({ settings, logger, kafka, database });
    const app = await createHttpApplication(root, settings.API_KEYS ?? [], logger);
    stop = () => app.close().then(() => database.close());
    app.connectMicroservice({ strategy: app.get(BatchTransport) });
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

function listenFault(error: unknown): string {
  return (error as NodeJS.ErrnoException).code === 'EADDRINUSE'
    ? 'the port is already in use'
    : messageOf(error);
}
