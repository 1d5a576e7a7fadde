import { existsSync } from 'node:fs';
import { mkdir, rename, rm, writeFile } from 'node:fs/promises';
import { totalmem } from 'node:os';
import { join, resolve } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { messageOf, UserError } from '../../kernel/user-error.js';
import { run } from './child-process.js';
import { keptSecret, readIfPresent } from './files.js';
import { LOOPBACK } from './free-port.js';
import { postgresBinDirectory } from './postgres-programs.js';
import { postgresUser, type PostgresUser } from './postgres-user.js';
import { endPreviousServer, startServer, type ServerOptions, type ServerProcess } from './server-process.js';

type Settings = Record<string, string | number | boolean>;

export interface PostgresServerOptions extends ServerOptions {
  /** postgresql.conf settings, over the defaults. */
  settings?: Settings;
}

export interface PostgresServer extends ServerProcess {
  /** A superuser's URL, with its password. */
  databaseUrl: string;
  binDirectory: string;
}

const ROLE = 'ledger';
const DATABASE = 'ledger';
const OLD_BACKENDS_LIMIT_MS = 30_000;

/** Starts PostgreSQL, creating its cluster the first time, and resolves when it takes connections. */
export async function startPostgresServer(options: PostgresServerOptions): Promise<PostgresServer> {
  const { port, signal, onProgress } = options;
  const directory = resolve(options.directory);
  const { data, passwordFile, configFile } = layout(directory);
  await mkdir(directory, { recursive: true });
  const previousPid = await endPreviousServer(directory);

  const majorVersion = Number(await readIfPresent(join(data, 'PG_VERSION'))) || undefined;
  if (majorVersion && !existsSync(passwordFile)) {
    throw new UserError(`${passwordFile} is missing. Put back the password of the database in ${data}.`);
  }
  const binDirectory = await postgresBinDirectory({ majorVersion, signal, onProgress });
  const user = await postgresUser([directory, binDirectory], options);
  const password = await keptSecret(passwordFile);

  onProgress?.(`Starting PostgreSQL on ${LOOPBACK}:${port}`);
  if (!majorVersion) await createCluster(directory, binDirectory, user, signal);
  await writeSettings(configFile, { ...defaultSettings(port), ...options.settings });
  await Promise.all([user.adopt(configFile), user.adopt(data)]);

  // That server is known to be gone, but PostgreSQL would take a zombie or a reused pid for it.
  const pidFile = join(data, 'postmaster.pid');
  if (previousPid && (await readPidFile(pidFile)).pid === previousPid) await rm(pidFile);

  const server = await onceOldBackendsEnd(() =>
    startServer(
      {
        name: 'PostgreSQL',
        command: user.command(join(binDirectory, 'postgres'), '-D', data, '-c', `config_file=${configFile}`),
        stopSignal: 'SIGINT',
        haltSignal: 'SIGQUIT',
        isReady: async ({ pid }) => {
          const postmaster = await readPidFile(pidFile);
          return postmaster.pid === pid && ['ready', 'standby'].includes(postmaster.status);
        },
      },
      { ...options, directory },
    ),
  );
  const databaseUrl = `postgres://${ROLE}:${encodeURIComponent(password)}@${LOOPBACK}:${port}/${DATABASE}`;
  return { ...server, databaseUrl, binDirectory };
}

function layout(directory: string) {
  return {
    data: join(directory, 'data'),
    passwordFile: join(directory, 'password'),
    configFile: join(directory, 'postgresql.conf'),
  };
}

/** Built aside and then renamed, so that an interrupted first start leaves no half-made cluster. */
async function createCluster(directory: string, bin: string, user: PostgresUser, signal?: AbortSignal) {
  const { data, passwordFile } = layout(directory);
  const staging = `${data}.partial`;
  await rm(staging, { recursive: true, force: true, maxRetries: 5 });
  await mkdir(staging, { mode: 0o700 });
  await Promise.all([user.adopt(staging), user.adopt(passwordFile)]);

  const failure = `PostgreSQL could not create its database in ${directory}`;
  const access = [`--username=${ROLE}`, `--pwfile=${passwordFile}`, '--auth=scram-sha-256'];
  const initdb = user.command(join(bin, 'initdb'), '-D', staging, '--encoding=UTF8', '--locale=C', ...access);
  await run(initdb, { signal, failure });
  const single = ['--single', '-D', staging, '-c', 'exit_on_error=on', 'postgres'];
  const input = `CREATE DATABASE ${DATABASE}\n`;
  await run(user.command(join(bin, 'postgres'), ...single), { signal, failure, input });
  await rename(staging, data);
}

function defaultSettings(port: number): Settings {
  // Outside a container the constraint is 0, undefined or enormous, by Node version.
  const memoryMb = Math.min(totalmem(), process.constrainedMemory() || Infinity) / 2 ** 20;
  return {
    listen_addresses: LOOPBACK,
    port,
    unix_socket_directories: '',
    max_connections: 200,
    fsync: 'on',
    synchronous_commit: 'on',
    // An eighth, not the usual quarter: Kafka and the service share the machine.
    shared_buffers: `${Math.round(Math.min(1024, Math.max(128, memoryMb / 8)))}MB`,
    // After each checkpoint, every index page touched is logged whole again, so checkpoints are kept rare.
    max_wal_size: '8GB',
    checkpoint_timeout: '15min',
    wal_buffers: '64MB',
    random_page_cost: 1.1,
    // Compiling takes longer than the ledger's queries do.
    jit: 'off',
    timezone: 'UTC',
    log_timezone: 'UTC',
  };
}

function writeSettings(file: string, settings: Settings): Promise<void> {
  const lines = Object.entries(settings).map(
    ([name, value]) => `${name} = '${String(value).replace(/['\\]/g, '$&$&')}'\n`,
  );
  return writeFile(file, `# Rewritten at each start. Use ALTER SYSTEM.\n${lines.join('')}`, { mode: 0o600 });
}

/** The same file that `pg_ctl --wait` watches. */
async function readPidFile(file: string): Promise<{ pid: number; status: string }> {
  const lines = (await readIfPresent(file))?.split('\n') ?? [];
  return { pid: Number(lines[0]), status: lines[7]?.trim() ?? '' };
}

/** The backends of a killed server take a moment to notice, and until then a new one refuses to start. */
async function onceOldBackendsEnd(start: () => Promise<ServerProcess>): Promise<ServerProcess> {
  const deadline = Date.now() + OLD_BACKENDS_LIMIT_MS;
  for (;;) {
    try {
      return await start();
    } catch (error) {
      if (!messageOf(error).includes('pre-existing shared memory block') || Date.now() > deadline)
        throw error;
      await delay(200);
    }
  }
}
