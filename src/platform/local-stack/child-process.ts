import { spawn, type ChildProcess, type SpawnOptions } from 'node:child_process';
import { once } from 'node:events';
import { basename } from 'node:path';
import { UserError } from '../../kernel/user-error.js';
import { ignoring } from './files.js';

export interface Command extends Pick<SpawnOptions, 'cwd' | 'env' | 'uid' | 'gid'> {
  program: string;
  args: string[];
}

/** How the caller follows and cancels slow work. */
export interface Supervision {
  onProgress?: (message: string) => void;
  signal?: AbortSignal;
}

interface TetheredProcess {
  child: ChildProcess;
  pid: number;
  /** Resolves with how it ended, such as `exit code 1` or `SIGKILL`. */
  ended: Promise<string>;
}

/**
 * Starts a process in a session of its own, out of reach of the terminal's Ctrl-C. It still cannot outlive this
 * one: a shell waits on a pipe from here, and sends it `orphanSignal` if the pipe closes, as after kill -9.
 */
export async function spawnTethered(
  { program, args, ...options }: Command,
  stdio: SpawnOptions['stdio'],
  orphanSignal: NodeJS.Signals = 'SIGKILL',
): Promise<TetheredProcess> {
  const child = spawn(program, args, { ...options, stdio, detached: true });
  const { pid } = child;
  if (pid === undefined) throw (await once(child, 'error'))[0];

  const script = `read -r _ || kill -s ${orphanSignal.replace('SIG', '')} -- -${pid}`;
  const tether = spawn('/bin/sh', ['-c', script], { stdio: ['pipe', 'ignore', 'ignore'], detached: true });
  const tetherEnded = once(tether, 'exit').catch(() => undefined);
  child.once('exit', () => tether.kill('SIGKILL'));
  const ended = Promise.all([once(child, 'close'), tetherEnded]).then(
    () => child.signalCode ?? `exit code ${String(child.exitCode)}`,
  );
  return { child, pid, ended };
}

export function signalGroup(leaderPid: number, signal: NodeJS.Signals): void {
  try {
    process.kill(-leaderPid, signal);
  } catch (error) {
    // macOS answers EPERM for a group that holds only zombies.
    ignoring('ESRCH', 'EPERM')(error);
  }
}

/** Runs a command to its end and returns what it printed. Once this settles, the process is gone. */
export async function run(
  command: Command,
  { signal, input, failure }: { signal?: AbortSignal; input?: string; failure?: string } = {},
): Promise<string> {
  signal?.throwIfAborted();
  const { child, pid, ended } = await spawnTethered(command, 'pipe');
  let output = '';
  for (const stream of [child.stdout, child.stderr]) {
    stream?.setEncoding('utf8').on('data', (text: string) => (output += text));
  }
  // A command that fails before reading its input is reported by its exit code.
  child.stdin?.on('error', () => undefined).end(input);

  const kill = () => signalGroup(pid, 'SIGKILL');
  if (signal?.aborted) kill();
  signal?.addEventListener('abort', kill);
  const ending = await ended;
  signal?.removeEventListener('abort', kill);
  signal?.throwIfAborted();

  if (child.exitCode === 0) return output;
  throw new UserError(`${failure ?? `${basename(command.program)} failed`} (${ending}):\n${gist(output)}`);
}

/** The end of a program's output, without Java's stack frames. */
export function gist(output: string): string {
  return output
    .split('\n')
    .filter((line) => line.trim() && !/^\s+(at |\.\.\. \d+ more)/.test(line))
    .slice(-12)
    .map((line) => `  ${line.slice(0, 500)}`)
    .join('\n');
}
