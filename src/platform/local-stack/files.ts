import { randomBytes, randomUUID } from 'node:crypto';
import { link, readFile, rm, writeFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { messageOf, UserError } from '../../kernel/user-error.js';

/** Downloads are shared by all of a user's stacks, so that a throwaway one starts fast. */
export function cacheDirectory(name: string): string {
  return resolve(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'convoy-ledger', name);
}

export function hasCode(error: unknown, ...codes: string[]): boolean {
  return codes.includes((error as NodeJS.ErrnoException | undefined)?.code ?? '');
}

/** A `catch` handler that lets pass only the system errors with these codes. */
export function ignoring(...codes: string[]): (error: unknown) => undefined {
  return (error) => {
    if (!hasCode(error, ...codes)) throw error;
  };
}

export function readIfPresent(file: string): Promise<string | undefined> {
  return readFile(file, 'utf8').catch(ignoring('ENOENT'));
}

/** The secret in `file`, generated if there is none. Concurrent callers all get the same one. */
export async function keptSecret(file: string): Promise<string> {
  const kept = (await readIfPresent(file))?.trim();
  if (kept) return kept;
  if (kept === '') throw new UserError(`${file} is empty. Put its secret back, or delete it.`);

  const draft = `${file}.${randomUUID()}`;
  await writeFile(draft, `${randomBytes(24).toString('hex')}\n`, { mode: 0o600, flush: true });
  // Unlike a rename, a link never replaces what another process has just put there.
  await link(draft, file)
    .catch(ignoring('EEXIST'))
    .finally(() => rm(draft));
  return keptSecret(file);
}

export function explainFileFault(error: unknown): never {
  if (!hasCode(error, 'EACCES', 'EPERM', 'EROFS', 'ENOSPC', 'ENOTDIR', 'EEXIST')) throw error;
  throw new UserError(
    `The local stack cannot keep its files (${messageOf(error)}). DATA_DIR and the download cache ` +
      '(XDG_CACHE_HOME or ~/.cache) must be directories that this user can write to, with space free.',
    { cause: error },
  );
}
