import { formatFigure, formatTarget } from './format.js';
import type { Report, Row } from './report.js';

const WIDTH = 1020;
const MARGIN = 12;
const HEAD_HEIGHT = 40;
const ROW_HEIGHT = 42;
const BAR_LEFT = 480;
const BAR_HEIGHT = 14;
const LONGEST_BAR = 280;
const COLOURS = {
  product: '#1f6feb',
  reference: '#9aa4af',
  text: '#1f2328',
  met: '#1a7f37',
  missed: '#cf222e',
};

/** Two bars for each row. Units differ, so each row has its own scale, which starts at zero. */
export function chartOf({ rows }: Report): string {
  const height = HEAD_HEIGHT + rows.length * ROW_HEIGHT;
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${WIDTH} ${height}" font-family="sans-serif" font-size="12">`,
    '<title>convoy-ledger beside its references</title>',
    '<rect width="100%" height="100%" fill="white"/>',
    text(MARGIN, 22, 'convoy-ledger (blue) beside its reference (grey). Each row has its own scale.'),
    ...rows.flatMap((row, index) => drawRow(row, HEAD_HEIGHT + index * ROW_HEIGHT)),
    '</svg>\n',
  ].join('\n');
}

function drawRow(row: Row, top: number): string[] {
  const bar = (y: number, figure: number, colour: string, note = ''): string => {
    const width = Math.max(1, Math.round((LONGEST_BAR * figure) / Math.max(row.product, row.reference)));
    return (
      `<rect x="${BAR_LEFT}" y="${y}" width="${width}" height="${BAR_HEIGHT}" fill="${colour}"/>` +
      text(BAR_LEFT + width + 6, y + 11, `${formatFigure(figure)} ${row.unit}${note}`)
    );
  };
  const result = row.met ? 'met' : 'missed';
  const verdict = `${formatFigure(row.ratio)}×, target ${formatTarget(row.target)}: ${result}`;
  return [
    text(MARGIN, top + 11, row.work),
    text(MARGIN, top + 27, verdict, COLOURS[result]),
    bar(top, row.product, COLOURS.product),
    bar(top + 16, row.reference, COLOURS.reference, ` (${row.referenceName})`),
  ];
}

function text(x: number, y: number, content: string, colour = COLOURS.text): string {
  const escaped = content.replaceAll('&', '&amp;').replaceAll('<', '&lt;');
  return `<text x="${x}" y="${y}" fill="${colour}">${escaped}</text>`;
}
