import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import {
  type PostgresServer,
  startPostgresServer,
} from '../../../src/platform/local-stack/postgres-server.js';
import { tryPort } from '../../../src/platform/local-stack/free-port.js';
import { KafkaCluster } from './kafka-cluster.js';
import { Restartable } from './restartable.js';

const FIRST_PORT = 20_000;
const PORTS = 10_000;

/** Real Kafka and PostgreSQL that a test may kill, deleted when closed. */
export class Servers {
  readonly kafka: KafkaCluster;
  readonly postgres: Restartable<PostgresServer>;
  private readonly closing = new AbortController();

  private constructor(
    readonly directory: string,
    brokers: number,
    ports: number[],
  ) {
    const { signal } = this.closing;
    const nodes = Array.from({ length: brokers }, () => ({
      port: ports.pop()!,
      controllerPort: ports.pop()!,
    }));
    this.kafka = new KafkaCluster(directory, nodes, signal);
    // Frequent checkpoints keep the recovery from a crash short.
    const settings = { max_wal_size: '1GB', shared_buffers: '512MB' };
    const options = { directory: join(directory, 'postgres'), port: ports.pop()!, settings, signal };
    this.postgres = new Restartable(() => startPostgresServer(options));
  }

  static async start(brokers: number) {
    const ports = await lastingPorts(2 * brokers + 1);
    const servers = new Servers(await mkdtemp(join(tmpdir(), 'convoy-ledger-faults-')), brokers, ports);
    try {
      await Promise.all([servers.postgres, ...servers.kafka.nodes].map((server) => server.start()));
      return servers;
    } catch (error) {
      await servers.close();
      throw error;
    }
  }

  get addresses() {
    return { kafkaBrokers: this.kafka.addresses.join(), databaseUrl: this.postgres.current.databaseUrl };
  }

  async close() {
    this.closing.abort();
    await Promise.all([
      this.postgres.halt('SIGQUIT'),
      ...this.kafka.nodes.map((node) => node.halt('SIGKILL')),
    ]);
    await rm(this.directory, { recursive: true, force: true, maxRetries: 5 });
  }
}

/** Below the range that the system hands out, where any connection could take a port while its server is down. */
export async function lastingPorts(count: number) {
  const ports = new Set<number>();
  while (ports.size < count) {
    const port = await tryPort(FIRST_PORT + Math.floor(Math.random() * PORTS)).catch(() => undefined);
    if (port) ports.add(port);
  }
  return [...ports];
}
