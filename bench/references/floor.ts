// What PostgreSQL alone needs to store the entries: no broker, no parsing, no decisions and no accounts.
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import type pg from 'pg';
import { from as copyFrom } from 'pg-copy-streams';
import { BinaryRows } from '../../src/platform/postgres/binary-rows.js';
import type { BacklogShape } from '../rig/backlog.js';
import { connect } from '../rig/database.js';
import { changeOf, Fold } from '../workload/fold.js';
import { type BenchEvent, Workload } from '../workload/workload.js';
import { task, variable } from './environment.js';

const CONNECTIONS = 2;
const ROWS_PER_TRANSACTION = 20_000;
const COLUMNS = [
  ...['account_id', 'sequence', 'ordinal', 'type', 'amount_minor', 'currency', 'force', 'event_id'],
  ...['reference', 'occurred_at', 'occurred_at_sent', 'reason', 'change_minor', 'balance_after_minor'],
  ...['source_topic', 'source_partition', 'source_offset'],
];

/** In binary, which PostgreSQL reads faster than text. */
function encodeTransactions(shape: BacklogShape): Buffer[] {
  const workload = new Workload(shape);
  const fold = new Fold();
  const out = new BinaryRows();
  const transactions: Buffer[] = [];
  while (fold.entries < shape.events) {
    out.startCopy();
    const events = [...workload.take(Math.min(ROWS_PER_TRANSACTION, shape.events - fold.entries))];
    // By account, as the product writes them: neighbouring rows then share index pages.
    events.sort((a, b) => Number(a.accountId > b.accountId) - Number(a.accountId < b.accountId));
    for (const event of events) writeRow(out, event, fold);
    out.endCopy();
    transactions.push(out.take());
  }
  return transactions;
}

function writeRow(out: BinaryRows, event: BenchEvent, fold: Fold): void {
  const isPosted = fold.apply(event);
  out.startRow(COLUMNS.length);
  out.text(event.accountId);
  out.count(Number(event.sequence));
  out.count(0);
  out.text(event.type);
  out.count(event.amountMinor);
  out.text(event.currency);
  out.boolean(false);
  out.text(event.eventId);
  out.text(event.reference);
  out.timestamp(Date.parse(event.occurredAt));
  out.boolean(true);
  out.text(isPosted ? null : 'insufficient_funds');
  out.count(isPosted ? changeOf(event) : 0);
  out.count(fold.accounts.get(event.accountId)!.balanceMinor);
  out.text('bench1');
  out.integer(0);
  out.count(fold.entries);
}

async function copyAll(client: pg.Client, queue: Buffer[]): Promise<void> {
  const sql = `COPY processed_events (${COLUMNS.join(', ')}) FROM STDIN (FORMAT binary)`;
  for (let rows; (rows = queue.shift());) await pipeline(Readable.from([rows]), client.query(copyFrom(sql)));
}

const shape = task<BacklogShape>();
const queue = encodeTransactions(shape);
const clients = await Promise.all(
  Array.from({ length: CONNECTIONS }, () => connect(variable('DATABASE_URL'))),
);
const startMs = performance.now();
await Promise.all(clients.map((client) => copyAll(client, queue)));
console.log((1000 * shape.events) / (performance.now() - startMs));
await Promise.all(clients.map((client) => client.end()));
