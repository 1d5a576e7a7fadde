import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Cli } from './cli.ts';
import { freePort } from './wait.ts';

export interface Servers {
  kafkaBrokers: string;
  databaseUrl: string;
}

/** Real Kafka and PostgreSQL with the product's own settings, deleted when stopped. */
export async function startServers(): Promise<Servers & { stop(): Promise<void> }> {
  const directory = await mkdtemp(join(tmpdir(), 'convoy-ledger-'));
  const stack = new Cli(['stack', '--json'], {
    DATA_DIR: directory,
    LOCAL_KAFKA_PORT: String(await freePort()),
    LOCAL_POSTGRES_PORT: String(await freePort()),
  });
  const stop = async () => {
    await stack.stop();
    await rm(directory, { recursive: true, force: true });
  };
  try {
    // The first start on a machine downloads Kafka.
    const [line] = await stack.prints(/^\{.*\}$/m, 900_000);
    return { ...JSON.parse(line), stop };
  } catch (error) {
    await stop();
    throw error;
  }
}

/** The servers that all e2e tests share. No test stops them. */
export function sharedServers(): Servers {
  return { kafkaBrokers: process.env.TEST_KAFKA_BROKERS!, databaseUrl: process.env.TEST_DATABASE_URL! };
}
