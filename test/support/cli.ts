import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { tmpdir } from 'node:os';
import { resolve } from 'node:path';
import { eventually } from './wait.ts';

export type Variables = Record<string, string | undefined>;

export interface RunOptions {
  /** The built program. */
  main?: string;
  nodeArguments?: string[];
}

/** A run of the built executable, with no settings but those given. */
export class Cli {
  readonly child: ChildProcess;
  readonly exited: Promise<number | null>;
  stdout = '';
  stderr = '';

  constructor(
    args: string[],
    variables: Variables,
    { main = 'dist/main.js', nodeArguments = [] }: RunOptions = {},
  ) {
    const inherited = Object.entries(process.env).filter(([name]) =>
      /^(PATH|HOME|XDG_|JAVA_|MAVEN_|TMPDIR)/.test(name),
    );
    this.child = spawn(process.execPath, [...nodeArguments, resolve(main), ...args], {
      cwd: tmpdir(),
      env: { ...Object.fromEntries(inherited), ...variables },
      stdio: ['ignore', 'pipe', 'pipe'],
    });
    this.child.stdout!.setEncoding('utf8').on('data', (text) => (this.stdout += text));
    this.child.stderr!.setEncoding('utf8').on('data', (text) => (this.stderr += text));
    this.exited = once(this.child, 'close').then(([code]) => code);
  }

  get running() {
    return this.child.exitCode === null && this.child.signalCode === null;
  }

  /** The first match in standard output. Fails at once if the process ends without one. */
  async prints(pattern: RegExp, timeoutMs = 120_000) {
    await eventually(() => pattern.test(this.stdout) || !this.running, timeoutMs);
    if (!this.running) await this.exited;
    const match = pattern.exec(this.stdout);
    if (!match) throw new Error(`It ended without printing ${pattern}:\n${this.stdout}${this.stderr}`);
    return match;
  }

  stop(signal: NodeJS.Signals = 'SIGTERM') {
    this.child.kill(signal);
    return this.exited;
  }
}

export async function runCli(args: string[], variables: Variables = {}) {
  const cli = new Cli(args, variables);
  return { code: await cli.exited, stdout: cli.stdout, stderr: cli.stderr };
}
