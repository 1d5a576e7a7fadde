import { readFile } from 'node:fs/promises';
import type { Random } from '../../../bench/workload/random.js';
import type { Rig } from '../rig/rig.js';
import { confirm, type Fault, randomPause } from './fault.js';

const LONGEST_OUTAGE_MS = 1_500;

async function startPostgres({ servers: { postgres } }: Rig, expectedLog: string) {
  await postgres.start();
  const log = await readFile(postgres.current.logFile, 'utf8');
  confirm(log.includes(expectedLog), `PostgreSQL logs "${expectedLog}"`);
}

async function crashPostgres(rig: Rig) {
  await rig.servers.postgres.kill();
  await startPostgres(rig, 'automatic recovery in progress');
}

async function restartPostgres(rig: Rig) {
  await rig.servers.postgres.stop();
  await startPostgres(rig, 'database system was shut down at');
}

async function terminateBackends(rig: Rig) {
  await rig.until('a backend is ended in mid-transaction', async () => {
    const ended = await rig.ledger.sql(
      `WITH backends AS MATERIALIZED (
         SELECT pid, backend_xid FROM pg_stat_activity
         WHERE datname = current_database() AND application_name LIKE 'convoy-ledger%'
       )
       SELECT pg_terminate_backend(pid) FROM backends
       WHERE EXISTS (SELECT FROM backends WHERE backend_xid IS NOT NULL)`,
    );
    return ended.length > 0;
  });
}

async function cutOffPostgres(rig: Rig, random: Random) {
  await rig.until('an instance is connected', () => rig.proxy.openConnections > 0);
  const { refused } = rig.reader.requests;
  rig.proxy.down();
  await rig.until('a read is refused', () => rig.reader.requests.refused > refused);
  await randomPause(random, LONGEST_OUTAGE_MS);
  rig.proxy.restore();
}

async function loseReplyToCommit(rig: Rig) {
  let isLost = false;
  rig.proxy.onReply = (_, request) => {
    if (isLost || !request.subarray(5).equals(Buffer.from('COMMIT\0'))) return 'pass';
    isLost = true;
    return 'cut';
  };
  await rig.until('the reply to a COMMIT is lost', () => isLost);
  rig.proxy.restore();
}

/** Passes nothing until a write has gone into the silence, and for a while after. */
async function stall(rig: Rig, random: Random) {
  let hasSwallowedWrite = false;
  rig.proxy.onRequest = (chunk) => {
    if (!hasSwallowedWrite && !chunk.includes('COPY ')) return 'pass';
    hasSwallowedWrite = true;
    rig.proxy.stall();
    return 'stall';
  };
  await rig.until('a write is swallowed', () => hasSwallowedWrite);
  await randomPause(random, 2 * LONGEST_OUTAGE_MS);
  rig.proxy.restore();
}

async function stallPostgresThenReset(rig: Rig, random: Random) {
  await stall(rig, random);
  rig.proxy.cut();
}

/** The connections that lost bytes never speak again, so only the service's own deadlines free it. */
async function stallPostgresSilently(rig: Rig, random: Random) {
  await stall(rig, random);
}

export const DATABASE_FAULTS: Fault[] = [
  { strike: crashPostgres, target: 'database', weight: 8 },
  { strike: restartPostgres, target: 'database', weight: 8 },
  { strike: terminateBackends, target: 'database', weight: 14 },
  { strike: cutOffPostgres, target: 'database', weight: 10 },
  { strike: loseReplyToCommit, target: 'database', weight: 14 },
  { strike: stallPostgresThenReset, target: 'database', weight: 8 },
  { strike: stallPostgresSilently, target: 'database', weight: 0, needs: 'a long run' },
];
