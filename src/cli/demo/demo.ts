import { randomUUID } from 'node:crypto';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { loadSettings } from '../../platform/config/load-settings.js';
import type { Settings } from '../../platform/config/settings.js';
import { explainFileFault } from '../../platform/local-stack/files.js';
import { freePort } from '../../platform/local-stack/free-port.js';
import { createLogger } from '../../platform/observability/logger.js';
import { startService } from '../../service.js';
import { Lifetime } from '../lifetime.js';
import { onLocalStack } from '../stack.js';
import { showKeyed } from './keyed.js';
import { showKeyless } from './keyless.js';
import { LedgerClient } from './ledger-client.js';

/** Plays the scenario on servers of its own, and leaves nothing behind. */
export async function demo(): Promise<void> {
  const lifetime = new Lifetime();
  const secret = randomUUID();
  const directory = await mkdtemp(join(tmpdir(), 'convoy-ledger-demo-')).catch(explainFileFault);
  try {
    const settings = await throwawaySettings(directory, secret);
    await lifetime.run(() =>
      onLocalStack(settings, lifetime, console.error, async (local) => {
        // The log would break up the story, and a broker this new may make the consumer retry its first join.
        const service = await startService(local, createLogger('silent'));
        try {
          const ledger = new LedgerClient(service.url, secret, lifetime.signal);
          await showKeyless(local, ledger, await showKeyed(local, ledger));
        } finally {
          await service.stop();
        }
      }),
    );
  } finally {
    await rm(directory, { recursive: true, force: true });
  }
  console.error('\nThe servers are stopped and their data is deleted.');
}

/** Takes nothing from the environment or `.env`, so the demo's events cannot reach anyone's real ledger. */
async function throwawaySettings(directory: string, secret: string): Promise<Settings> {
  const [kafkaPort, postgresPort] = await Promise.all([freePort(), freePort()]);
  return loadSettings({
    DATA_DIR: directory,
    PORT: '0',
    LOCAL_KAFKA_PORT: String(kafkaPort),
    LOCAL_POSTGRES_PORT: String(postgresPort),
    API_KEYS: `demo:read:${secret}`,
  });
}
