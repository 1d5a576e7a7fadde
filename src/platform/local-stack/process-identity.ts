import { execFile } from 'node:child_process';
import { readFile } from 'node:fs/promises';
import { promisify } from 'node:util';
import { ignoring } from './files.js';

/** A pid alone may have passed to another program since it was written down; a pid and a start time have not. */
export interface ProcessIdentity {
  pid: number;
  startedAt: string | undefined;
}

export async function identify(pid: number): Promise<ProcessIdentity> {
  return { pid, startedAt: await (process.platform === 'linux' ? startFromProc(pid) : startFromPs(pid)) };
}

/** A zombie counts as ended: it holds no port or file, and in a container nothing may ever reap it. */
export async function isRunning({ pid, startedAt }: ProcessIdentity): Promise<boolean> {
  return startedAt !== undefined && (await identify(pid)).startedAt === startedAt;
}

// Slim Linux images have no ps.
async function startFromProc(pid: number): Promise<string | undefined> {
  const stat = await readFile(`/proc/${pid}/stat`, 'utf8').catch(ignoring('ENOENT', 'ESRCH'));
  if (!stat) return undefined;
  const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  const [state, threads, ticksSinceBoot] = [fields[0], fields[17], fields[19]];
  if (state === 'Z' && Number(threads) <= 1) return undefined;
  const bootId = await readFile('/proc/sys/kernel/random/boot_id', 'utf8');
  return `${bootId.trim()}-${String(ticksSinceBoot)}`;
}

async function startFromPs(pid: number): Promise<string | undefined> {
  const { stdout } = await promisify(execFile)('/bin/ps', ['-o', 'state=', '-o', 'lstart=', '-p', `${pid}`], {
    env: { LC_ALL: 'C', TZ: 'UTC' },
  }).catch(() => ({ stdout: '' }));
  const [state, ...start] = stdout.trim().split(/\s+/);
  return !state || state.startsWith('Z') ? undefined : start.join('-');
}
