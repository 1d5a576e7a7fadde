import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import pg from 'pg';
import { postgresBinDirectory } from '../../src/platform/local-stack/postgres-programs.js';
import type { TestLedger } from './test-ledger.js';
import { eventually } from './wait.js';

async function tool(name: string, args: string[], input?: Buffer) {
  const running = promisify(execFile)(join(await postgresBinDirectory({}), name), args, {
    encoding: 'buffer',
    maxBuffer: Infinity,
  });
  running.child.stdin!.on('error', () => undefined).end(input);
  return (await running).stdout;
}

export const dump = (ledger: TestLedger) => tool('pg_dump', ['--format=custom', ledger.databaseUrl]);

export const restore = (ledger: TestLedger, dumped: Buffer, ...flags: string[]) =>
  tool('pg_restore', [...flags, '--exit-on-error', '--dbname', ledger.databaseUrl], dumped);

/** Runs a statement in a transaction that stays open, to stall the service at a chosen point. */
export async function holdLock(ledger: TestLedger, statement: string) {
  const client = new pg.Client(ledger.databaseUrl).on('error', () => undefined);
  await client.connect();
  await client.query(`BEGIN; ${statement}`);
  return {
    /** The backend that waits for the lock, once there is one. */
    waiter: () =>
      eventually(async () => {
        const [backend] = await ledger.sql(
          `SELECT pid FROM pg_stat_activity WHERE $1 = ANY(pg_blocking_pids(pid)) AND application_name LIKE '%writer'`,
          [(client as any).processID],
        );
        return backend?.pid as number | undefined;
      }),
    release: () => client.end(),
  };
}
