import { UserError } from '../../../kernel/user-error.js';
import type { Columns } from './columns.js';
import { cellsOf, type Start } from './records.js';

const DELIMITERS = [',', ';', '\t', '|'];
const MAX_LINES_SEARCHED = 100;

export interface Header extends Start {
  readonly cells: readonly string[];
  /** The lines above it. */
  readonly title: readonly string[];
}

/** The first line, and the delimiter, that name the most fields. That passes over a title and a `sep=` line. */
export function findHeader(head: string, columns: Columns): Header {
  const lines = head.split('\n', MAX_LINES_SEARCHED);
  let best = { fields: 0, index: 0, delimiter: '', cells: [] as string[] };
  for (const [index, line] of lines.entries()) {
    for (const delimiter of DELIMITERS) {
      const cells = cellsOf(line, delimiter);
      const fields = columns.match(cells).size;
      if (fields > best.fields) best = { fields, index, delimiter, cells };
    }
  }
  if (best.fields === 0) {
    throw new UserError(
      `The file is not JSON, and its first ${MAX_LINES_SEARCHED} lines hold no CSV header with a known column. ` +
        'Name the columns as the fields are named (accountId, sequence, type, amount, currency), ' +
        'or map them, as in --column amount=Valor. Save a workbook as CSV first.',
    );
  }
  const title = lines.slice(0, best.index);
  const offset = title.reduce((sum, line) => sum + line.length + 1, 0);
  return { delimiter: best.delimiter, cells: best.cells, line: best.index + 1, offset, title };
}
