import { randomUUID } from 'node:crypto';
import { constants } from 'node:fs';
import { access, mkdir, rm, stat, symlink } from 'node:fs/promises';
import { basename, delimiter, dirname, join, resolve } from 'node:path';
import { UserError } from '../../kernel/user-error.js';
import { run, type Supervision } from './child-process.js';
import { cacheDirectory, hasCode } from './files.js';

export interface ProgramNeed {
  /** The executable's file name. */
  name: string;
  /** A conda-forge package that has it, with or without a version: `maven`, `openjdk=21`. */
  condaPackage: string;
  /** What to tell a user who has neither the program nor micromamba. */
  advice?: string;
  /** Where to look, in order. The default is PATH. */
  directories?: string[];
  /** Turns down a copy that will not do, such as an old version. */
  accept?: (path: string) => Promise<boolean>;
}

export function pathDirectories(): string[] {
  return (process.env.PATH ?? '').split(delimiter).filter(Boolean);
}

export async function findProgram(
  name: string,
  { directories = pathDirectories(), accept }: Pick<ProgramNeed, 'directories' | 'accept'> = {},
): Promise<string | undefined> {
  for (const directory of new Set(directories)) {
    const path = resolve(directory, name);
    try {
      await access(path, constants.X_OK);
      if ((await stat(path)).isFile() && (!accept || (await accept(path)))) return path;
    } catch {
      // Absent, or broken like the java stub that macOS ships: a later directory may have a good one.
    }
  }
  return undefined;
}

/** The path of the machine's own copy of a program, or else of one installed from conda-forge into the cache. */
export async function findOrInstallProgram(
  need: ProgramNeed,
  supervision: Supervision = {},
): Promise<string> {
  const { name, condaPackage, accept, advice = `Install ${name}.` } = need;
  const environment = join(cacheDirectory('conda'), condaPackage.replace(/[^\w.]+/g, '-'));
  const findInstalled = () =>
    findProgram(name, { directories: [join(environment, 'bin'), join(environment, 'sbin')], accept });

  const present = (await findProgram(name, need)) ?? (await findInstalled());
  if (present) return present;

  // A shell set up by micromamba has it as a function, and its path in MAMBA_EXE.
  const micromamba = (await findProgram('micromamba')) ?? process.env.MAMBA_EXE;
  if (!micromamba) throw new UserError(`No usable ${name} was found. ${advice}`);
  supervision.onProgress?.(`Installing ${condaPackage} from conda-forge (once)`);
  await install(micromamba, condaPackage, environment, supervision.signal);

  const installed = await findInstalled();
  if (!installed)
    throw new UserError(`${environment} has no usable ${name}. Delete it and try again. ${advice}`);
  return installed;
}

/** A conda environment cannot be moved, so it is built under a name of its own and published by a link. */
async function install(micromamba: string, spec: string, link: string, signal?: AbortSignal): Promise<void> {
  const prefix = `${link}.${randomUUID().slice(0, 8)}`;
  await mkdir(dirname(link), { recursive: true });
  try {
    const args = [
      'create',
      '--yes',
      '--quiet',
      '--override-channels',
      '-c',
      'conda-forge',
      '-p',
      prefix,
      spec,
    ];
    await run(
      { program: micromamba, args },
      { signal, failure: `Could not install ${spec} from conda-forge` },
    );
    await symlink(basename(prefix), link);
  } catch (error) {
    await rm(prefix, { recursive: true, force: true });
    // EEXIST: another process finished the same installation first.
    if (!hasCode(error, 'EEXIST')) throw error;
  }
}
