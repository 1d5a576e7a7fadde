import { cp, readdir, readFile, symlink, writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';

export interface Patch {
  /** Must occur exactly once in the whole build. */
  readonly anchor: string;
  readonly replacement: string;
}

/** A copy of the built program, which no rebuild disturbs and which may be patched. Returns its main file. */
export async function copyBuild(directory: string, patches: readonly Patch[]) {
  const dist = join(directory, 'dist');
  await cp('dist', dist, { recursive: true, filter: (path) => !/\.(map|d\.ts)$/.test(path) });
  await cp('package.json', join(directory, 'package.json'));
  await symlink(resolve('node_modules'), join(directory, 'node_modules'));

  const files = (await readdir(dist, { recursive: true })).filter((file) => file.endsWith('.js'));
  for (const { anchor, replacement } of patches) {
    let found = 0;
    for (const file of files) {
      const parts = (await readFile(join(dist, file), 'utf8')).split(anchor);
      found += parts.length - 1;
      if (parts.length > 1) await writeFile(join(dist, file), parts.join(replacement));
    }
    if (found !== 1)
      throw new Error(`The build has \`${anchor}\` ${found} times. Give the patch a new anchor.`);
  }
  return join(dist, 'main.js');
}
