import { printable } from './api-client.js';

export function figure(value: number): string {
  return value.toLocaleString('en');
}

export function percent(share: number): string {
  return `${(100 * share).toFixed(1)}%`;
}

/** Unless told otherwise, the first column is aligned left and the others right. */
export function table(
  rows: readonly (readonly string[])[],
  isRight = (column: number) => column > 0,
): string[] {
  const cells = rows.map((row) => row.map(printable));
  const widths = (cells[0] ?? []).map((_, column) =>
    cells.reduce((width, row) => Math.max(width, row[column]?.length ?? 0), 0),
  );
  return cells.map((row) =>
    row
      .map((cell, column) => cell[isRight(column) ? 'padStart' : 'padEnd'](widths[column] ?? 0))
      .join('  ')
      .trimEnd(),
  );
}

export function report<Report>(result: Report, describe: (result: Report) => string[], json?: true): void {
  console.log(json ? JSON.stringify(result) : describe(result).map(printable).join('\n'));
}
