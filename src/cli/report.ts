import { printable } from './api-client.js';

export function figure(value: number): string {
  return value.toLocaleString('en');
}

export function percent(share: number): string {
  return `${(100 * share).toFixed(1)}%`;
}

/** The first column is aligned left and the others right. */
export function table(rows: readonly (readonly string[])[]): string[] {
  const cells = rows.map((row) => row.map(printable));
  const widths = (cells[0] ?? []).map((_, column) =>
    cells.reduce((width, row) => Math.max(width, row[column]?.length ?? 0), 0),
  );
  return cells.map((row) =>
    row.map((cell, column) => cell[column === 0 ? 'padEnd' : 'padStart'](widths[column] ?? 0)).join('  '),
  );
}

export function report<Report>(result: Report, describe: (result: Report) => string[], json?: true): void {
  console.log(json ? JSON.stringify(result) : describe(result).map(printable).join('\n'));
}
