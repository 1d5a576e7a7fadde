import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { PoolClient } from 'pg';
import { from as copyFrom } from 'pg-copy-streams';
import type { QueryRunner } from 'typeorm';
import { BinaryRows } from './binary-rows.js';

/** Small enough that the server works on one chunk while the next is being encoded. */
const CHUNK_BYTES = 64 * 1024;

export interface CopyTarget<Row> {
  readonly table: string;
  readonly columns: readonly string[];
  /** Writes one value per column, in their order. */
  write(out: BinaryRows, row: Row): void;
}

/** Inserts rows with binary COPY: no escaping, no limit on parameters, and the least work for the server. */
export async function copyRows<Row>(
  runner: QueryRunner,
  target: CopyTarget<Row>,
  groups: readonly (readonly Row[])[],
): Promise<void> {
  if (groups.every((rows) => rows.length === 0)) return;
  const client = (await runner.connect()) as PoolClient;
  const sql = `COPY ${target.table} (${target.columns.join(', ')}) FROM STDIN (FORMAT binary)`;
  await pipeline(Readable.from(encode(target, groups), { highWaterMark: 1 }), client.query(copyFrom(sql)));
}

async function* encode<Row>(
  target: CopyTarget<Row>,
  groups: readonly (readonly Row[])[],
): AsyncGenerator<Buffer> {
  const out = new BinaryRows();
  out.startCopy();
  for (const rows of groups) {
    for (const row of rows) {
      out.startRow(target.columns.length);
      target.write(out, row);
      if (out.length < CHUNK_BYTES) continue;
      yield out.take();
      // The socket would take megabytes at once, and requests would wait for all of their encoding.
      await nextTurn();
    }
  }
  out.endCopy();
  yield out.take();
}
