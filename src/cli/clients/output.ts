import { table } from '../report.js';

export interface Column<Item> {
  readonly title: string;
  readonly isFigure?: true;
  cell(item: Item): string | number | null | undefined;
}

export interface Listing<Item> {
  readonly columns: readonly Column<Item>[];
  readonly whenEmpty: string;
}

export function tableOf<Item>(columns: readonly Column<Item>[], items: readonly Item[]): string[] {
  const rows = items.map((item) => columns.map((column) => String(column.cell(item) ?? '-')));
  return table([columns.map(({ title }) => title), ...rows], (index) => columns[index]?.isFigure ?? false);
}

/** A table for each page, or one JSON document for them all. Neither needs more than a page in memory. */
export async function* listText<Item>(
  pages: AsyncIterable<Item[]>,
  { columns, whenEmpty }: Listing<Item>,
  json?: true,
): AsyncGenerator<string> {
  let isFirst = true;
  for await (const items of pages) {
    if (items.length === 0) continue;
    if (json) yield (isFirst ? '{"items":[' : ',') + JSON.stringify(items).slice(1, -1);
    else yield `${isFirst ? '' : '\n'}${tableOf(columns, items).join('\n')}\n`;
    isFirst = false;
  }
  if (json) yield `${isFirst ? '{"items":[' : ''}],"next":null}\n`;
  else if (isFirst) yield `${whenEmpty}\n`;
}

/** Goes at the reader's pace, and stops when the reader has left. */
export async function print(pieces: AsyncIterable<string>): Promise<void> {
  for await (const piece of pieces) if (!(await write(piece))) return;
}

/** Whether standard output took the text. */
export function write(text: string): Promise<boolean> {
  return new Promise((resolve) => process.stdout.write(text, (error) => resolve(!error)));
}
