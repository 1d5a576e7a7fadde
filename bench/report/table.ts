import { formatCount, formatFigure, formatTarget } from './format.js';
import type { Report, Row } from './report.js';

/** Fixed, because rows are printed as they are measured. */
const COLUMN_WIDTHS = { row: 13, work: 48, product: 18, reference: 40, ratio: 7, target: 6, result: 6 };

/** The table is also Markdown, so that it can be pasted into the docs. */
export function tableHead({ machine, sizes }: Report): string {
  return [
    ...Object.entries(machine).map(([name, value]) => `${name}: ${value}`),
    `method: seed ${sizes.seed}, ${formatCount(sizes.accounts)} accounts, medians of ${sizes.runs}. ` +
      `Timed runs last ${sizes.seconds} s, after ${sizes.warmUpSeconds} s of warm-up. ` +
      'The textbook consumer is timed for that long on the same backlog, not to its end.',
    '',
    line(Object.keys(COLUMN_WIDTHS)),
    line(Object.values(COLUMN_WIDTHS).map((width) => '-'.repeat(width))),
  ].join('\n');
}

export function tableLine(row: Row): string {
  return line([
    row.comparison,
    row.work,
    `${formatFigure(row.product)} ${row.unit}`,
    `${formatFigure(row.reference)} ${row.unit} (${row.referenceName})`,
    `${formatFigure(row.ratio)}×`,
    formatTarget(row.target),
    row.met ? 'met' : 'missed',
  ]);
}

function line(cells: readonly string[]): string {
  const widths = Object.values(COLUMN_WIDTHS);
  return `| ${cells.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join(' | ')} |`;
}
