// jest loads this file without its module mapper, so it and what it imports name their files with .ts.
import { startServers } from './servers.ts';

export default async function () {
  // Servers from `convoy-ledger stack` save their start-up when one test is run again and again.
  if (process.env.TEST_KAFKA_BROKERS && process.env.TEST_DATABASE_URL) return;
  const servers = await startServers();
  process.env.TEST_KAFKA_BROKERS = servers.kafkaBrokers;
  process.env.TEST_DATABASE_URL = servers.databaseUrl;
  (globalThis as any).stopServers = servers.stop;
}
