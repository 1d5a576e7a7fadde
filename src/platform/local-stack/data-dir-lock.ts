import { randomInt, randomUUID } from 'node:crypto';
import { mkdir, readdir, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { UserError } from '../../kernel/user-error.js';
import { identify, isRunning } from './process-identity.js';

const ATTEMPTS = 5;

/**
 * Takes the directory for this process, and returns the function that gives it back.
 *
 * Node has no flock, and two processes that both replace one stale lock file can both win. So each leaves a
 * claim of its own, then looks for another that is alive: of any two, at least one sees the other.
 */
export async function lockDataDir(dataDir: string): Promise<() => Promise<void>> {
  const claims = join(dataDir, 'lock');
  await mkdir(claims, { recursive: true });
  const { pid, startedAt } = await identify(process.pid);
  const ownClaim = [pid, startedAt, randomUUID()].join('_');
  const release = () => rm(join(claims, ownClaim), { force: true });

  for (let attempt = 1; ; attempt++) {
    await writeFile(join(claims, ownClaim), '');
    const rivalPid = await findRival(claims, ownClaim);
    if (rivalPid === undefined) return release;
    await release();
    if (attempt === ATTEMPTS) {
      throw new UserError(
        `A local stack is already running on ${dataDir} (process ${rivalPid}). ` +
          'Stop it, or set DATA_DIR to another directory.',
      );
    }
    // The rival may have started at the same instant, and stepped back too.
    await delay(randomInt(10, 100));
  }
}

async function findRival(claims: string, ownClaim: string): Promise<number | undefined> {
  for (const claim of await readdir(claims)) {
    if (claim === ownClaim) continue;
    const [pid, startedAt] = claim.split('_');
    if (await isRunning({ pid: Number(pid), startedAt })) return Number(pid);
    await rm(join(claims, claim), { force: true });
  }
  return undefined;
}
