import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdir, mkdtemp, readdir, rm, stat, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { UserError } from '../../src/kernel/user-error.js';
import { run } from '../../src/platform/local-stack/child-process.js';
import { lockDataDir } from '../../src/platform/local-stack/data-dir-lock.js';
import { readIfPresent } from '../../src/platform/local-stack/files.js';
import { localApiKey } from '../../src/platform/local-stack/local-api-key.js';
import { startLocalStack } from '../../src/platform/local-stack/local-stack.js';
import { identify, isRunning } from '../../src/platform/local-stack/process-identity.js';
import { findOrInstallProgram, findProgram } from '../../src/platform/local-stack/programs.js';
import { endPreviousServer } from '../../src/platform/local-stack/server-process.js';
import { eventually } from '../support/wait.js';

let directory: string;
beforeEach(async () => {
  directory = await mkdtemp(join(tmpdir(), 'local-stack-'));
});
afterEach(async () => {
  jest.restoreAllMocks();
  await rm(directory, { recursive: true });
});

describe('the local API key', () => {
  it('is generated once, however many ask at once, and only its owner can read it', async () => {
    const dataDir = join(directory, 'new');
    const keys = await Promise.all([1, 2, 3, 4].map(() => localApiKey(dataDir)));

    expect(keys[0]).toMatch(/^\w{32,}$/);
    expect(new Set([...keys, await localApiKey(dataDir)]).size).toBe(1);
    expect(await readdir(dataDir)).toEqual(['api-key']);
    expect((await stat(join(dataDir, 'api-key'))).mode & 0o777).toBe(0o600);
    expect(await localApiKey(directory)).not.toBe(keys[0]);
  });
});

describe('the data directory lock', () => {
  it('goes to one of several that ask at once, and is free again after release', async () => {
    const results = await Promise.allSettled([1, 2, 3].map(() => lockDataDir(directory)));
    const releases = results.flatMap((result) => (result.status === 'fulfilled' ? [result.value] : []));
    expect(releases).toHaveLength(1);

    await releases[0]();
    await expect(lockDataDir(directory)).resolves.toBeDefined();
  });

  it('disregards a claim whose pid has passed to another process', async () => {
    await mkdir(join(directory, 'lock'));
    await writeFile(join(directory, 'lock', `${process.pid}_long-ago_1`), '');
    await expect(lockDataDir(directory)).resolves.toBeDefined();
  });
});

describe('a process recorded by an earlier start', () => {
  const deadOwner = { pid: process.pid, startedAt: 'long-ago' };
  const record = (owner: object, server: object) =>
    writeFile(join(directory, 'process.json'), JSON.stringify({ owner, server, haltSignal: 'SIGKILL' }));
  const startIdler = () => spawn('sleep', ['600'], { detached: true, stdio: 'ignore' });
  let idler: ReturnType<typeof startIdler>;
  beforeEach(() => void (idler = startIdler()));
  afterEach(() => void idler.kill());

  it('is ended if it is an orphan of ours', async () => {
    const exit = once(idler, 'exit');
    await record(deadOwner, await identify(idler.pid!));
    await endPreviousServer(directory);
    expect(await exit).toEqual([null, 'SIGKILL']);
  });

  it('is left alone if only its pid matches', async () => {
    const stranger = await identify(idler.pid!);
    await record(deadOwner, { pid: idler.pid, startedAt: 'long-ago' });
    await endPreviousServer(directory);
    expect(await isRunning(stranger)).toBe(true);
  });

  it('is left alone while its owner lives', async () => {
    const server = await identify(idler.pid!);
    await record(await identify(process.pid), server);
    await expect(endPreviousServer(directory)).rejects.toThrow('already running');
    expect(await isRunning(server)).toBe(true);
  });
});

describe('running a command', () => {
  it('reports a failure with the end of its output', async () => {
    const failing = run({ program: 'sh', args: ['-c', 'echo no luck >&2; exit 3'] });
    await expect(failing).rejects.toThrow('sh failed (exit code 3):\n  no luck');
  });

  it('ends the command and its children when cancelled', async () => {
    const cancel = new AbortController();
    const args = ['-c', 'sleep 600 & echo $! > pid; wait'];
    const running = run({ program: 'sh', args, cwd: directory }, { signal: cancel.signal });
    const pid = await eventually(async () => Number(await readIfPresent(join(directory, 'pid'))) || null);
    const grandchild = await identify(pid);

    cancel.abort(new Error('cancelled'));
    await expect(running).rejects.toThrow('cancelled');
    await eventually(async () => !(await isRunning(grandchild)));
  });
});

describe('finding a program', () => {
  it('passes over a copy that will not do', async () => {
    const directories = ['absent', 'old', 'new'].map((name) => join(directory, name));
    for (const bin of directories.slice(1)) {
      await mkdir(bin);
      await writeFile(join(bin, 'tool'), '', { mode: 0o755 });
    }
    const accept = async (path: string) => !path.endsWith('old/tool');
    expect(await findProgram('tool', { directories, accept })).toBe(join(directory, 'new', 'tool'));
  });

  it('says what to install when there is no micromamba either', async () => {
    jest.replaceProperty(process, 'env', { PATH: directory, XDG_CACHE_HOME: directory });
    const finding = findOrInstallProgram({ name: 'mvn', condaPackage: 'maven', advice: 'Install Maven.' });
    await expect(finding).rejects.toEqual(new UserError('No usable mvn was found. Install Maven.'));
  });
});

describe('settings that cannot work', () => {
  it('names DATA_DIR when it is a file', async () => {
    const dataDir = join(directory, 'file');
    await writeFile(dataDir, '');
    await expect(startLocalStack({ dataDir, kafkaPort: 1, postgresPort: 2 })).rejects.toThrow('DATA_DIR');
  });

  it('refuses one port for both servers', async () => {
    const start = startLocalStack({ dataDir: directory, kafkaPort: 9092, postgresPort: 9092 });
    await expect(start).rejects.toThrow('LOCAL_KAFKA_PORT and LOCAL_POSTGRES_PORT are both 9092');
  });
});
