import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import {
  environment,
  faultsForServing,
  loadSettings,
  withSettings,
} from '../platform/config/load-settings.js';
import { ROLES, type Settings } from '../platform/config/settings.js';
import { localApiKey } from '../platform/local-stack/local-api-key.js';
import { createLogger } from '../platform/observability/logger.js';
import { startService } from '../service.js';
import { Lifetime } from './lifetime.js';
import { onLocalStack } from './stack.js';

/** Work that a stop cuts off is replayed, so a hung server need not hold up a deployment. */
const STOP_TIMEOUT_MS = 20_000;

export async function serve(): Promise<void> {
  const settings = loadSettings(environment(), faultsForServing);
  const logger = createLogger(settings.LOG_LEVEL);
  const lifetime = new Lifetime();

  const run = async (running: Settings, greet?: (url: string) => void): Promise<void> => {
    tuneGarbageCollection(running);
    const service = await startService(running, logger);
    logger.info({ url: service.url, roles: running.ROLES }, 'Listening');
    greet?.(service.url);
    try {
      await lifetime.over();
    } finally {
      logger.info('Stopping');
      const late = delay(STOP_TIMEOUT_MS, true, { ref: false });
      if (await Promise.race([service.stop(), late])) logger.warn('Gave up waiting for the work under way');
    }
  };
  if (settings.KAFKA_BROKERS !== undefined) return run(settings);

  await lifetime.run(() =>
    onLocalStack(
      settings,
      lifetime,
      (message) => logger.info(message),
      async (local) => {
        const API_KEYS = local.API_KEYS ?? [
          { name: 'local', role: 'admin', secret: await localApiKey(local.DATA_DIR) },
        ];
        await run(
          withSettings(local, { API_KEYS, ROLES: environment().ROLES ? local.ROLES : ROLES }),
          (url) => {
            if (settings.ROLES.includes('api')) console.error(firstSteps(url, settings));
          },
        );
      },
    ),
  );
}

function tuneGarbageCollection(settings: Settings): void {
  // V8 lets the heap grow to four times what is alive. During a drain that is all garbage, and collecting is cheap.
  // The risk engine keeps a cache alive, so it gets less room to grow.
  setFlagsFromString(`--heap-growing-percent=${settings.ROLES.includes('risk') ? 80 : 120}`);
  // Collecting before the young generation is full only copies the batches under way more often.
  setFlagsFromString('--no-minor-gc-task');
}

/** The commands read the key from its file, so that no secret reaches the terminal or a log. */
function firstSteps(url: string, { API_KEYS, DATA_DIR }: Settings): string {
  const keyFile = join(DATA_DIR, 'api-key');
  const quoted = /^[\w./-]+$/.test(keyFile) ? keyFile : `'${keyFile.replaceAll("'", "'\\''")}'`;
  const curl = `curl -H "Authorization: Bearer ${API_KEYS ? '$LEDGER_API_KEY' : `$(cat ${quoted})`}"`;
  return `
convoy-ledger is running, with its API reference at ${url}/docs
Paste this into another terminal, in this directory:

${curl} ${url}/v1/events -d '[
  {"accountId":"CC-A","sequence":1,"type":"credit","amountMinor":100000,"currency":"BRL"},
  {"accountId":"CC-A","sequence":2,"type":"debit","amountMinor":70000,"currency":"BRL"}]'
${curl} '${url}/v1/accounts/CC-A/balance?minSequence=2'
`;
}
