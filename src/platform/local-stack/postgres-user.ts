import { stat } from 'node:fs/promises';
import { UserError } from '../../kernel/user-error.js';
import { run, type Command, type Supervision } from './child-process.js';
import { findProgram } from './programs.js';

/** The operating-system user that PostgreSQL runs as. */
export interface PostgresUser {
  command(program: string, ...args: string[]): Command;
  /** Makes a file or a tree this user's own. */
  adopt(path: string): Promise<void>;
}

// The least that will do comes first. Docker grants its containers only the second.
const TRAVERSAL_CAPABILITIES = ['dac_read_search', 'dac_override'];

// The server gets none of this process's secrets or PG* variables. On macOS it needs a locale that is set.
const surroundings = () => ({ cwd: '/', env: { PATH: process.env.PATH, LC_ALL: 'C' } });

/**
 * This process's user, unless that is root, which PostgreSQL refuses. An unprivileged user may be shut out of
 * `paths` by a parent such as /root. That directory is not ours to open up, so the user keeps a Linux capability
 * that lets it pass.
 */
export async function postgresUser(paths: string[], { onProgress }: Supervision): Promise<PostgresUser> {
  if (process.getuid?.() !== 0) {
    return { command: (program, ...args) => ({ program, args, ...surroundings() }), adopt: async () => {} };
  }

  const { name, uid, gid } = await unprivilegedUser();
  const adopt = async (path: string) => {
    if ((await stat(path)).uid !== uid)
      await run({ program: 'chown', args: ['-RhP', `${uid}:${gid}`, path] });
  };
  const plain: PostgresUser = {
    command: (program, ...args) => ({ program, args, uid, gid, ...surroundings() }),
    adopt,
  };
  if (await canReach(plain, paths)) return plain;

  const setpriv = await findProgram('setpriv');
  for (const capability of TRAVERSAL_CAPABILITIES) {
    if (!setpriv) break;
    const drop = [
      ...[`--reuid=${uid}`, `--regid=${gid}`, '--clear-groups', '--no-new-privs'],
      ...[`--inh-caps=-all,+${capability}`, `--ambient-caps=+${capability}`],
      // Without this, access(2), which PostgreSQL relies on, would disregard the capability.
      '--securebits=+no_setuid_fixup',
    ];
    const capable: PostgresUser = {
      command: (...words) => ({ program: setpriv, args: [...drop, '--', ...words], ...surroundings() }),
      adopt,
    };
    if (await canReach(capable, paths)) {
      onProgress?.(`PostgreSQL runs as ${name}, with CAP_${capability.toUpperCase()} to reach its files`);
      return capable;
    }
  }
  throw new UserError(
    `PostgreSQL refuses to run as root, and the user ${name} cannot reach ${paths.join(' or ')}. ` +
      'Run as an ordinary user, or set DATA_DIR and XDG_CACHE_HOME to directories that any user may enter, ' +
      'such as /var/lib/convoy-ledger and /var/cache.',
  );
}

async function canReach(user: PostgresUser, paths: string[]): Promise<boolean> {
  const script = 'for path; do cd "$path" || exit; done';
  return run(user.command('/bin/sh', '-c', script, 'sh', ...paths)).then(
    () => true,
    () => false,
  );
}

async function unprivilegedUser(): Promise<{ name: string; uid: number; gid: number }> {
  for (const name of ['postgres', 'nobody']) {
    const id = (flag: string) => run({ program: 'id', args: [flag, name] }).then(Number, () => NaN);
    const [uid, gid] = await Promise.all([id('-u'), id('-g')]);
    // On macOS, nobody's id is 2^32 - 2, which Node takes only as -2.
    if (uid) return { name, uid: uid | 0, gid: gid | 0 };
  }
  throw new UserError(
    'PostgreSQL refuses to run as root, and there is no user postgres or nobody to run it as.',
  );
}
