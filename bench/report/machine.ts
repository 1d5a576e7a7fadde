import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import os from 'node:os';
import { KAFKA_VERSION } from '../../src/platform/local-stack/kafka-programs.js';
import type { Rig } from '../rig/rig.js';

const LIBRARIES = ['@nestjs/core', 'typeorm', 'kafkajs', 'pg'];
const POSTGRES_SETTINGS = ['fsync', 'synchronous_commit', 'shared_buffers'];

export async function describeMachine(rig: Rig): Promise<Record<string, string>> {
  const setting = async (name: string): Promise<string> =>
    (await rig.postgres.query<{ value: string }>('SELECT current_setting($1) AS value', [name])).rows[0]!
      .value;
  const settings: string[] = [];
  for (const name of POSTGRES_SETTINGS) settings.push(`${name}=${await setting(name)}`);

  const processor = os.cpus()[0]?.model ?? 'unknown processor';
  const memoryGib = Math.round(os.totalmem() / 2 ** 30);
  return {
    date: new Date().toISOString().slice(0, 10),
    hardware: `${os.availableParallelism()} cores (${processor}), ${memoryGib} GiB, ${os.type()} ${os.arch()}`,
    product: `convoy-ledger ${versionIn('.')} (${commit()})`,
    servers: `Kafka ${KAFKA_VERSION}, PostgreSQL ${await setting('server_version')}, ${settings.join(', ')}`,
    libraries: [
      `Node ${process.versions.node}`,
      ...LIBRARIES.map((name) => `${name} ${versionIn(`node_modules/${name}`)}`),
    ].join(', '),
  };
}

function versionIn(directory: string): string {
  return (JSON.parse(readFileSync(`${directory}/package.json`, 'utf8')) as { version: string }).version;
}

function commit(): string {
  try {
    return execFileSync('git', ['describe', '--always', '--dirty'], {
      encoding: 'utf8',
      stdio: 'pipe',
    }).trim();
  } catch {
    return 'no commit';
  }
}
