// jest loads this file without its module mapper, so it and what it imports name their files with .ts.
import { startServers } from './servers.ts';

export default async function () {
  const servers = await startServers();
  process.env.TEST_KAFKA_BROKERS = servers.kafkaBrokers;
  process.env.TEST_DATABASE_URL = servers.databaseUrl;
  (globalThis as any).stopServers = servers.stop;
}
