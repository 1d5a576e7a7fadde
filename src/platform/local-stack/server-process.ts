import { open, rename, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { UserError } from '../../kernel/user-error.js';
import { gist, signalGroup, spawnTethered, type Command, type Supervision } from './child-process.js';
import { ignoring, readIfPresent } from './files.js';
import { identify, isRunning, type ProcessIdentity } from './process-identity.js';

// Long, because both servers replay their logs after a crash.
const START_LIMIT_MS = 600_000;
const STOP_LIMIT_MS = 60_000;
const POLL_MS = 50;

export interface ServerOptions extends Supervision {
  /** Holds the server's data, configuration and log. Created if absent. */
  directory: string;
  port: number;
  /** Called if the server ends after it was ready, other than by `stop()`. */
  onCrash?: (error: Error) => void;
}

export interface ServerProcess {
  pid: number;
  logFile: string;
  /** Resolves once the process has ended, for whatever reason. */
  exited: Promise<void>;
  /** Shuts it down cleanly. Safe to repeat, and after a crash. */
  stop(): Promise<void>;
}

interface ServerRecipe {
  name: string;
  command: Command;
  stopSignal: NodeJS.Signals;
  /** Ends it at once, with all its children. */
  haltSignal: NodeJS.Signals;
  isReady(server: { pid: number; logFile: string }): Promise<boolean>;
}

interface ServerRecord {
  owner: ProcessIdentity;
  server: ProcessIdentity;
  haltSignal: NodeJS.Signals;
}

const recordFile = (directory: string) => join(directory, 'process.json');

export async function startServer(recipe: ServerRecipe, options: ServerOptions): Promise<ServerProcess> {
  const { name, command, stopSignal, haltSignal } = recipe;
  const { directory, signal, onCrash } = options;
  signal?.throwIfAborted();

  const logFile = join(directory, 'server.log');
  await rename(logFile, join(directory, 'server.previous.log')).catch(ignoring('ENOENT'));
  const log = await open(logFile, 'a', 0o600);
  const { child, pid, ended } = await spawnTethered(command, ['ignore', log.fd, log.fd], haltSignal).finally(
    () => log.close(),
  );

  const endWith = async (request: NodeJS.Signals) => {
    child.kill(request);
    child.kill('SIGCONT');
    const lastResort = setTimeout(() => child.kill('SIGKILL'), STOP_LIMIT_MS);
    await ended;
    clearTimeout(lastResort);
  };
  const fault = async (what: string) => {
    const lastLines = gist((await readIfPresent(logFile).catch(() => undefined)) ?? '');
    return new UserError(`${name} ${what}. Its log, ${logFile}, ends:\n${lastLines}`);
  };

  try {
    await writeRecord(directory, {
      owner: await identify(process.pid),
      server: await identify(pid),
      haltSignal,
    });
    const deadline = Date.now() + START_LIMIT_MS;
    while (!(await recipe.isReady({ pid, logFile }))) {
      signal?.throwIfAborted();
      if ((child.exitCode ?? child.signalCode) !== null) throw await fault(`did not start (${await ended})`);
      if (Date.now() > deadline) throw await fault(`was not ready after ${START_LIMIT_MS / 1000} s`);
      await delay(POLL_MS);
    }
  } catch (error) {
    await endWith(haltSignal);
    throw error;
  }

  let stopping: Promise<void> | undefined;
  const exited = ended.then(async (ending) => {
    if (!stopping) onCrash?.(await fault(`stopped unexpectedly (${ending})`));
  });
  return { pid, logFile, exited, stop: () => (stopping ??= endWith(stopSignal)) };
}

/** Makes sure that the last server started on `directory` is gone, ending it if it is an orphan. Returns its pid. */
export async function endPreviousServer(directory: string): Promise<number | undefined> {
  const text = await readIfPresent(recordFile(directory));
  if (!text) return undefined;
  const { owner, server, haltSignal } = JSON.parse(text) as ServerRecord;

  // An owner that lives may have just killed its server, which then needs only a moment.
  const ownerLives = await isRunning(owner);
  const deadline = Date.now() + (ownerLives ? 2_000 : STOP_LIMIT_MS);
  while (await isRunning(server)) {
    if (Date.now() > deadline) {
      throw new UserError(
        `A server is already running on ${directory} (process ${server.pid}). Stop it first.`,
      );
    }
    if (!ownerLives) for (const signal of [haltSignal, 'SIGCONT'] as const) signalGroup(server.pid, signal);
    await delay(POLL_MS);
  }
  return server.pid;
}

async function writeRecord(directory: string, record: ServerRecord): Promise<void> {
  const draft = `${recordFile(directory)}.draft`;
  await writeFile(draft, JSON.stringify(record), { flush: true });
  await rename(draft, recordFile(directory));
}
