import { CsvError, type Options, parse } from 'csv-parse';
import { CsvError as LineError, parse as parseAll } from 'csv-parse/sync';
import { MAX_RECORD_BYTES } from '../../../kernel/json-fields.js';
import { countLineEnds, type RowSink, type Text } from '../rows.js';

/** Room for columns that are not used. Without a limit, one stray quote would pull the file into memory. */
const MAX_ROW_BYTES = 16 * MAX_RECORD_BYTES;
const BAD_QUOTE = 'a quote is not closed, or text follows it';

const dialect = (delimiter: string): Options => ({
  delimiter,
  record_delimiter: '\n',
  trim: true,
  relax_quotes: true,
  relax_column_count: true,
  max_record_size: MAX_ROW_BYTES,
});

/** No cells if the line is not CSV by itself. */
export function cellsOf(line: string, delimiter: string): string[] {
  try {
    return parseAll(line, dialect(delimiter))[0]?.map((cell) => cell.trim()) ?? [];
  } catch (error) {
    if (error instanceof LineError) return [];
    throw error;
  }
}

export interface Start {
  readonly delimiter: string;
  /** In characters. */
  readonly offset: number;
  readonly line: number;
}

/** Gives each record from `start` on, with the line on which it begins. */
export async function readRecords(
  text: Text,
  start: Start,
  sink: RowSink,
  onRecord: (cells: string[], line: number) => void,
): Promise<void> {
  let { line, offset } = start;
  const take = (cells: string[]): void => {
    const first = line++;
    let swallowsRows = false;
    for (const cell of cells) {
      const lineEnds = countLineEnds(cell);
      line += lineEnds;
      // The parser keeps the opening quote of a cell that is not properly closed.
      swallowsRows ||= lineEnds > 0 && cell.startsWith('"');
    }
    if (swallowsRows) sink.fault(first, BAD_QUOTE);
    else onRecord(cells, first);
  };

  // Read by hand: iterating takes a promise a row, and drops the rows that came just before an error.
  const parser = parse(dialect(start.delimiter)).on('error', () => undefined);
  try {
    for await (const piece of text.pieces()) {
      parser.write(piece.slice(offset));
      offset = Math.max(0, offset - piece.length);
      for (let cells; (cells = parser.read() as string[] | null);) take(cells);
      if (parser.errored) throw parser.errored;
    }
    for await (const cells of parser.end()) take(cells as string[]);
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    const size = error.code === 'CSV_MAX_RECORD_SIZE' ? `the row is over ${MAX_ROW_BYTES} bytes, or ` : '';
    sink.fault(line, `${size}${BAD_QUOTE}; the lines after it were not checked`);
  }
}
