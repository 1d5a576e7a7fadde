import { randomUUID } from 'node:crypto';
import { appendFileSync } from 'node:fs';
import { type FileHandle, open, unlink } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { messageOf, UserError } from '../../kernel/user-error.js';

/** A private file that loses its name before it holds anything, so that not even a kill leaves it behind. */
export async function openScratchFile(): Promise<FileHandle> {
  const path = join(tmpdir(), `convoy-ledger-${randomUUID()}`);
  const file = await open(path, 'ax+', 0o600).catch(explain);
  await unlink(path);
  return file;
}

export function append(file: FileHandle, bytes: Uint8Array): void {
  try {
    appendFileSync(file.fd, bytes);
  } catch (error) {
    explain(error);
  }
}

function explain(error: unknown): never {
  throw new UserError(
    `Nothing was published: a temporary file cannot be kept in ${tmpdir()} (${messageOf(error)}). ` +
      'Set TMPDIR to a directory with space free.',
  );
}
