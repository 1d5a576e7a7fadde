import { execFileSync, spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { mkdir, mkdtemp, readFile, rm, stat, writeFile } from 'node:fs/promises';
import { createServer, type AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Kafka, logLevel, Partitioners } from 'kafkajs';
import pg from 'pg';
import { LOOPBACK, tryPort } from '../../src/platform/local-stack/free-port.js';
import { startLocalStack } from '../../src/platform/local-stack/local-stack.js';
import { startPostgresServer } from '../../src/platform/local-stack/postgres-server.js';
import {
  identify,
  isRunning,
  type ProcessIdentity,
} from '../../src/platform/local-stack/process-identity.js';
import { eventually, freePort } from '../support/wait.js';

// Only its owner may enter this directory. As root, that shuts PostgreSQL's user out, as /root does.
let privateDir: string;
let ports: { kafkaPort: number; postgresPort: number };
const commands: ChildProcess[] = [];

beforeAll(async () => {
  privateDir = await mkdtemp(join(tmpdir(), 'local-stack-'));
  ports = { kafkaPort: await freePort(), postgresPort: await freePort() };
});
afterAll(async () => {
  const running = commands.filter((child) => child.kill('SIGTERM'));
  await Promise.all(running.map((child) => once(child, 'exit')));
  await rm(privateDir, { recursive: true, maxRetries: 5 });
});

/** Runs `stack --json` as a terminal would: leading a process group of its own. */
function stackCommand(dataDir: string, { kafkaPort, postgresPort } = ports) {
  const settings = {
    DATA_DIR: dataDir,
    LOCAL_KAFKA_PORT: `${kafkaPort}`,
    LOCAL_POSTGRES_PORT: `${postgresPort}`,
  };
  const env = { ...process.env, DATABASE_URL: undefined, KAFKA_BROKERS: undefined, ...settings };
  const child = spawn(process.execPath, ['dist/main.js', 'stack', '--json'], { env, detached: true });
  commands.push(child);
  const output = { stdout: '', stderr: '' };
  child.stdout.on('data', (chunk) => (output.stdout += chunk));
  child.stderr.on('data', (chunk) => (output.stderr += chunk));
  const exitCode = once(child, 'close').then(([code]) => code);
  const ready = async (): Promise<{ kafkaBrokers: string; databaseUrl: string }> => {
    await eventually(() => output.stdout.includes('\n') || child.exitCode !== null, 110_000);
    if (child.exitCode !== null) throw new Error(output.stderr);
    return JSON.parse(output.stdout);
  };
  return { pid: child.pid!, output, exitCode, ready };
}

function descendantsOf(ancestor: number): Promise<ProcessIdentity[]> {
  const table = execFileSync('ps', ['-A', '-o', 'pid=', '-o', 'ppid='], { encoding: 'utf8' });
  const rows = table.split('\n').map((row) => row.trim().split(/\s+/).map(Number));
  const below = (parent: number): number[] =>
    rows.filter(([, ppid]) => ppid === parent).flatMap(([pid]) => [pid, ...below(pid)]);
  return Promise.all(below(ancestor).map(identify));
}

async function survivors(processes: ProcessIdentity[]) {
  const running = await Promise.all(processes.map(isRunning));
  return processes.filter((_, index) => running[index]);
}

async function serverIn(dataDir: string, name: 'kafka' | 'postgres'): Promise<ProcessIdentity> {
  return JSON.parse(await readFile(join(dataDir, name, 'process.json'), 'utf8')).server;
}

async function query(connectionString: string, sql: string) {
  const client = new pg.Client({ connectionString });
  try {
    await client.connect();
    return (await client.query(sql)).rows;
  } finally {
    await client.end();
  }
}

async function publish(broker: string, topic: string) {
  const producer = new Kafka({ brokers: [broker], logLevel: logLevel.NOTHING }).producer({
    createPartitioner: Partitioners.DefaultPartitioner,
    retry: { retries: 3, initialRetryTime: 50 },
  });
  await producer.connect();
  const [sent] = await producer
    .send({ topic, messages: [{ value: 'mark' }] })
    .finally(() => producer.disconnect());
  return Number(sent.baseOffset);
}

describe('the life of one data directory', () => {
  const dataDir = () => join(privateDir, 'razão, com espaços');
  let command: ReturnType<typeof stackCommand>;
  let stack: Awaited<ReturnType<typeof command.ready>>;
  let marks = 0;

  async function start() {
    command = stackCommand(dataDir());
    stack = await command.ready();
  }

  /** Writes to both servers, and expects each to still hold all the earlier writes. */
  async function expectEveryMarkKept() {
    expect(await publish(stack.kafkaBrokers, 'marks')).toBe(marks);
    await query(stack.databaseUrl, 'INSERT INTO marks DEFAULT VALUES');
    expect(await query(stack.databaseUrl, 'SELECT FROM marks')).toHaveLength(++marks);
  }

  it('starts both servers, which take work at once', async () => {
    await start();
    const admin = new Kafka({ brokers: [stack.kafkaBrokers], logLevel: logLevel.NOTHING }).admin();
    await admin.createTopics({ topics: [{ topic: 'marks', numPartitions: 1 }], waitForLeaders: false });
    await eventually(() => admin.fetchTopicOffsets('marks')).finally(() => admin.disconnect());
    await query(stack.databaseUrl, 'CREATE TABLE marks ()');
    await expectEveryMarkKept();
  });

  it('is durable, private and creates no topic by itself', async () => {
    const names = "'fsync', 'listen_addresses', 'server_encoding', 'unix_socket_directories'";
    const sql = `SELECT setting FROM pg_settings WHERE name IN (${names}) ORDER BY name`;
    const settings = (await query(stack.databaseUrl, sql)).map((row) => row.setting);
    expect(settings).toEqual(['on', LOOPBACK, 'UTF8', '']);

    const { password } = new URL(stack.databaseUrl);
    await expect(query(stack.databaseUrl.replace(password, 'wrong'), 'SELECT')).rejects.toThrow('password');
    expect(command.output.stderr).not.toContain(password);
    expect((await stat(privateDir)).mode & 0o777).toBe(0o700);
    await expect(publish(stack.kafkaBrokers, 'never-created')).rejects.toThrow('does not host');
  });

  it('turns a second start away, undisturbed', async () => {
    const second = stackCommand(dataDir());
    expect(await second.exitCode).toBe(1);
    expect(second.output.stderr).toContain(`already running on ${dataDir()} (process ${command.pid})`);
    await expectEveryMarkKept();
  });

  it('keeps the servers out of the reach of Ctrl-C, then stops them and leaves no process', async () => {
    for (const name of ['kafka', 'postgres'] as const) {
      const { pid } = await serverIn(dataDir(), name);
      expect(Number(execFileSync('ps', ['-o', 'pgid=', '-p', `${pid}`]))).not.toBe(command.pid);
    }
    const processes = await descendantsOf(command.pid);
    process.kill(-command.pid, 'SIGINT');
    expect(await command.exitCode).toBe(0);
    expect(await survivors(processes)).toEqual([]);
  });

  it('keeps its data over a restart', async () => {
    await start();
    await expectEveryMarkKept();
  });

  it('takes the servers along when the parent gets kill -9, and recovers', async () => {
    const processes = await descendantsOf(command.pid);
    process.kill(command.pid, 'SIGKILL');
    await eventually(async () => (await survivors(processes)).length === 0);
    await start();
    await expectEveryMarkKept();
  });

  it('recovers when everything gets kill -9', async () => {
    const pids = [command.pid, ...(await descendantsOf(command.pid)).map(({ pid }) => pid)];
    // Frozen first, so that none can react to another's death. One may have ended since it was listed.
    const script = 'kill -s STOP "$@"; kill -s KILL "$@"; true';
    execFileSync('sh', ['-c', script, 'sh', ...pids.map(String)], { stdio: 'ignore' });
    await command.exitCode;
    await start();
    await expectEveryMarkKept();
    process.kill(command.pid, 'SIGTERM');
    expect(await command.exitCode).toBe(0);
  });
});

describe('a start that cannot finish', () => {
  it('names each busy port and its setting', async () => {
    const listeners = [createServer().listen(0, LOOPBACK), createServer().listen(0, LOOPBACK)];
    await Promise.all(listeners.map((listener) => once(listener, 'listening')));
    const [kafkaPort, postgresPort] = listeners.map((listener) => (listener.address() as AddressInfo).port);

    const command = stackCommand(join(privateDir, 'busy'), { kafkaPort, postgresPort });
    const exitCode = await command.exitCode;
    listeners.forEach((listener) => listener.close());

    expect(exitCode).toBe(1);
    expect(command.output.stderr).toMatch(new RegExp(`${kafkaPort}.*in use.*LOCAL_KAFKA_PORT`));
    expect(command.output.stderr).toMatch(new RegExp(`${postgresPort}.*in use.*LOCAL_POSTGRES_PORT`));
  });

  it('leaves nothing running when it is cancelled', async () => {
    const dataDir = join(privateDir, 'cancelled');
    const cancel = new AbortController();
    const start = startLocalStack({ dataDir, ...ports, signal: cancel.signal });
    const servers = await eventually(() =>
      Promise.all([serverIn(dataDir, 'kafka'), serverIn(dataDir, 'postgres')]),
    );

    cancel.abort(new Error('cancelled'));
    await expect(start).rejects.toThrow('cancelled');
    expect(await survivors(servers)).toEqual([]);
  });

  it("stops one server when the other fails, and shows the failed one's log", async () => {
    const dataDir = join(privateDir, 'damaged');
    await mkdir(join(dataDir, 'kafka', 'data'), { recursive: true });
    await writeFile(join(dataDir, 'kafka', 'data', 'meta.properties'), 'version=99');

    await expect(startLocalStack({ dataDir, ...ports })).rejects.toThrow(
      /Kafka did not start.*server\.log.*99/s,
    );
    await expect(tryPort(ports.postgresPort)).resolves.toBe(ports.postgresPort);
  });
});

it('reports a crashed server, which then starts again on the same directory and port', async () => {
  const onCrash = jest.fn();
  const options = { directory: join(privateDir, 'alone'), port: await freePort(), onCrash };
  const first = await startPostgresServer(options);
  process.kill(first.pid, 'SIGKILL');
  await first.exited;

  const second = await startPostgresServer({ ...options, settings: { max_connections: 17 } });
  const rows = await query(first.databaseUrl, 'SHOW max_connections').finally(() => second.stop());

  expect(rows).toEqual([{ max_connections: '17' }]);
  expect(onCrash).toHaveBeenCalledTimes(1);
  expect(onCrash.mock.calls[0][0].message).toContain('PostgreSQL stopped unexpectedly (SIGKILL)');
});
