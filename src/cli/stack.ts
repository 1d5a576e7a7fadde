import { loadSettings, withSettings } from '../platform/config/load-settings.js';
import { ROLES, type Settings } from '../platform/config/settings.js';
import { createKafka } from '../platform/kafka/client.js';
import { createTopics, LOCAL_TOPIC_SHAPE, withAdmin } from '../platform/kafka/topics.js';
import { startLocalStack } from '../platform/local-stack/local-stack.js';
import { topicsOf } from '../resources.js';
import { Lifetime } from './lifetime.js';

export async function stack({ json }: { json?: true }): Promise<void> {
  const lifetime = new Lifetime();
  await lifetime.run(() =>
    onLocalStack(loadSettings(), lifetime, console.error, async ({ KAFKA_BROKERS, DATABASE_URL }) => {
      console.log(
        json
          ? JSON.stringify({ kafkaBrokers: KAFKA_BROKERS, databaseUrl: DATABASE_URL })
          : `KAFKA_BROKERS=${KAFKA_BROKERS}\nDATABASE_URL=${DATABASE_URL}`,
      );
      await lifetime.over();
    }),
  );
}

/** Runs `work` with settings that name the local stack, which has its topics by then and stops afterwards. */
export async function onLocalStack(
  settings: Settings,
  lifetime: Lifetime,
  onProgress: (message: string) => void,
  work: (local: Settings & { KAFKA_BROKERS: string; DATABASE_URL: string }) => Promise<void>,
): Promise<void> {
  const servers = await startLocalStack({
    dataDir: settings.DATA_DIR,
    kafkaPort: settings.LOCAL_KAFKA_PORT,
    postgresPort: settings.LOCAL_POSTGRES_PORT,
    onProgress,
    onCrash: lifetime.fail,
    signal: lifetime.signal,
  });
  try {
    const local = withSettings(settings, {
      KAFKA_BROKERS: servers.kafkaBrokers,
      DATABASE_URL: servers.databaseUrl,
      KAFKA_TLS: false,
      KAFKA_SASL_MECHANISM: undefined,
    });
    await withAdmin(createKafka(local), (admin) =>
      createTopics(admin, topicsOf(local, ROLES), LOCAL_TOPIC_SHAPE),
    );
    await work(local);
  } finally {
    await servers.stop();
  }
}
