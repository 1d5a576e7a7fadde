import { createRequire } from 'node:module';
import { pipeline } from 'node:stream';
import type * as CsvParse from 'csv-parse';
import { ApiError, printable } from '../api-client.js';

// Its CommonJS build is one file, and loads much sooner.
const { CsvError, parse } = createRequire(import.meta.url)('csv-parse') as typeof CsvParse;

type Row = Readonly<Record<string, string | undefined>>;

const PIECE_LENGTH = 16 * 1024;
const HEADER = {
  occurredAt: 'time',
  type: 'type',
  sequence: 'sequence',
  currency: 'currency',
  change: 'change',
  balance: 'balance',
  reference: 'reference',
};

/** The columns have fixed widths, since the first lines are printed before the last are known. */
export async function* statementTable(csv: AsyncIterable<string>): AsyncGenerator<string> {
  const rows: AsyncIterable<Row> = pipeline(csv, parse({ bom: true, columns: true }), () => undefined);
  let piece = lineOf(HEADER);
  try {
    for await (const row of rows) {
      piece += lineOf(row);
      if (piece.length < PIECE_LENGTH) continue;
      yield piece;
      piece = '';
    }
  } catch (error) {
    throw error instanceof CsvError
      ? new ApiError('The answer is not a statement. Check LEDGER_URL.')
      : error;
  }
  yield piece;
}

function lineOf(row: Row): string {
  const { occurredAt = '', type = '', sequence = '', currency = '', eventId, reference } = row;
  // A currency that the service no longer knows has only minor units.
  const amount = (name: string): string =>
    row[name] || (row[`${name}Minor`] ? `${String(row[`${name}Minor`])} minor` : '');
  const cells = [
    occurredAt.padEnd(24),
    type.padEnd(15),
    sequence.padStart(8),
    currency.padEnd(8),
    amount('change').padStart(14),
    amount('balance').padStart(14),
    [reference, eventId && `(${eventId})`].filter(Boolean).join(' '),
  ];
  return `${printable(cells.join('  ').trimEnd())}\n`;
}
