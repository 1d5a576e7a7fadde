import { existsSync } from 'node:fs';
import { readdir, realpath } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { run, type Supervision } from './child-process.js';
import { findOrInstallProgram, findProgram, pathDirectories } from './programs.js';
import { OLDEST_POSTGRES, REQUIREMENTS_ADVICE } from './requirements.js';

const INSTALLED_MAJOR_VERSION = 17;

// Debian, the RPM packages and Homebrew keep the server's programs off PATH, in a directory per version.
const VERSIONED_INSTALLS = [
  ['/usr/lib/postgresql', /^\d+$/],
  ['/usr', /^pgsql-\d+$/],
  ['/opt/homebrew/opt', /^postgresql@\d+$/],
  ['/usr/local/opt', /^postgresql@\d+$/],
] as const;

/** The directory of postgres, initdb, psql and pg_dump. Existing data needs the `majorVersion` that made it. */
export async function postgresBinDirectory(
  options: Supervision & { majorVersion?: number } = {},
): Promise<string> {
  const { majorVersion } = options;
  const postgres = await findOrInstallProgram(
    {
      name: 'postgres',
      condaPackage: `postgresql=${majorVersion ?? INSTALLED_MAJOR_VERSION}`,
      advice: majorVersion
        ? `The existing data needs the PostgreSQL ${majorVersion} server, which created it. Install that version.`
        : REQUIREMENTS_ADVICE,
      directories: [...pathDirectories(), ...(await pgConfigDirectory()), ...(await versionedDirectories())],
      accept: async (program) => {
        if (!existsSync(join(dirname(await realpath(program)), 'initdb'))) return false;
        const found = Number(/\) (\d+)/.exec(await run({ program, args: ['--version'] }))?.[1]);
        return majorVersion ? found === majorVersion : found >= OLDEST_POSTGRES;
      },
    },
    options,
  );
  return dirname(await realpath(postgres));
}

async function pgConfigDirectory(): Promise<string[]> {
  const program = await findProgram('pg_config');
  if (!program) return [];
  return run({ program, args: ['--bindir'] }).then(
    (output) => [output.trim()],
    () => [],
  );
}

async function versionedDirectories(): Promise<string[]> {
  const directories: string[] = [];
  for (const [parent, pattern] of VERSIONED_INSTALLS) {
    const names = (await readdir(parent).catch(() => [])).filter((name) => pattern.test(name));
    const newestFirst = names.sort().reverse();
    directories.push(...newestFirst.map((name) => join(parent, name, 'bin')));
  }
  return directories;
}
