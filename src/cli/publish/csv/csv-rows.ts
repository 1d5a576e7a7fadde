import type { Currencies } from '../../../kernel/currencies.js';
import { withRawField } from '../../../kernel/raw-json.js';
import { parseTime } from '../../../kernel/time.js';
import type { CsvOptions } from '../options.js';
import { counted, quoted, type RowSink, type Text } from '../rows.js';
import { Columns, FIELDS, type Sources } from './columns.js';
import type { Conventions } from './conventions.js';
import { findHeader, type Header } from './header.js';
import { Identities } from './identity.js';
import { cellsOf, readRecords } from './records.js';
import { type Draft, RowReader } from './row-reader.js';

const SUMMARY_LABEL =
  /^((sub|grand )?totals?|sum|((opening|closing|previous) )?balance( (brought|carried) forward)?|saldo( anterior| final| do dia)?):?$/i;

const isFilled = (cell: string): boolean => cell.trim() !== '';

export async function readCsv(
  text: Text,
  options: CsvOptions,
  conventions: Conventions,
  currencies: Currencies,
  sink: RowSink,
): Promise<void> {
  const columns = new Columns(options);
  const header = findHeader(text.head, columns);
  const sources = columns.sourcesIn(header.cells, header.line);
  const table = new Table(
    header,
    sources,
    new RowReader(sources, options, conventions, currencies),
    options,
    sink,
  );
  table.start();
  await readRecords(text, header, sink, (cells, line) => table.add(cells, line));
  table.finish();
}

/** Turns the records under a header into events, and watches for what only shows across rows. */
class Table {
  private readonly width: number;
  private readonly skipped: ReadonlySet<number>;
  private readonly identities: Identities;
  private readonly order = { lastMs: NaN, rises: false, falls: false };

  constructor(
    private readonly header: Header,
    private readonly sources: Sources,
    private readonly reader: RowReader,
    private readonly options: CsvOptions,
    private readonly sink: RowSink,
  ) {
    this.width = header.cells.findLastIndex(isFilled) + 1;
    this.skipped = new Set([header.line, ...(options.skipLines ?? [])]);
    this.identities = new Identities(options.idScope);
  }

  start(): void {
    const { title, delimiter, cells } = this.header;
    // Sorting a sheet can move its header down among the rows.
    for (const [index, text] of title.entries()) {
      const figures = cellsOf(text, delimiter).filter(isFilled);
      const isRow =
        figures.length >= Math.min(this.width, 4) && figures.some((cell) => /^[-+]?[\d.,]+$/.test(cell));
      if (isRow && !this.skipped.has(index + 1))
        this.sink.fault(
          index + 1,
          `a row stands above the header; if it is a title, give --skip-lines ${index + 1}`,
        );
    }
    const used = [...this.sources.values()];
    const unused = cells.filter((cell, index) => isFilled(cell) && !used.includes(index));
    if (unused.length > 0) this.sink.note(`Columns not used: ${unused.map(quoted).join(', ')}.`);
  }

  add(cells: readonly string[], line: number): void {
    if (this.skipped.has(line) || !cells.some(isFilled)) return;
    const row = this.faultInShape(cells) ?? this.doubtAbout(cells, line) ?? this.reader.read(cells, line);
    if (typeof row === 'string') return this.sink.fault(line, row);

    if (!this.sources.has('sequence')) row.sequence = 'none';
    if (row.sequence === 'none') {
      const isDated = row.occurredAt !== undefined && typeof this.sources.get('occurredAt') === 'number';
      if (row.eventId === undefined && !isDated && !this.options.idScope) {
        return this.sink.fault(
          line,
          'with no sequence, eventId or date, the row cannot be told from an equal payment in another file; ' +
            'map one with --column, or name this batch with --id-scope',
        );
      }
      row.eventId ??= this.identities.next(row);
      if (row.force !== true) this.watchOrder(parseTime(row.occurredAt) ?? NaN);
    }
    this.sink.event(line, jsonOf(row));
  }

  finish(): void {
    const { sink, order, identities } = this;
    const { firstLine, anyNegative } = this.reader.signs;
    if (firstLine > 0 && !anyNegative && !this.options.positive) {
      sink.fault(
        firstLine,
        'no column gives the type and no amount is negative; use --column type=HEADER, or --positive credit or debit',
      );
    }
    if (identities.count > 0)
      sink.note(`An eventId was made from the content of ${counted(identities.count, 'row')} that had none.`);
    if (order.falls && !order.rises) {
      sink.note(
        'The rows run from newest to oldest and are applied in that order, so a debit may be declined. ' +
          'Sort them, or give --set force=true.',
      );
    }
  }

  /** What is more likely a mistake than a payment, and would be posted as one. */
  private doubtAbout(cells: readonly string[], line: number): string | undefined {
    if (this.options.keepLines?.includes(line)) return undefined;
    const keep = `--keep-lines ${line}`;
    const holdsRow = (cell: string): boolean =>
      cell.includes('\n') && cell.split(this.header.delimiter).length >= Math.max(this.width, 2);
    if (cells.some((cell, index) => holdsRow(cell) && index !== this.sources.get('metadata')))
      return `a quoted cell seems to hold the next rows; close its quote, or give ${keep}`;
    const hasOwnId = (['sequence', 'eventId'] as const).some(
      (field) => cells[this.sources.get(field) as number],
    );
    if (!hasOwnId && cells.some((cell) => SUMMARY_LABEL.test(cell)))
      return `the row looks like a total or a balance; give --skip-lines ${line}, or ${keep} if it is a payment`;
    return undefined;
  }

  private faultInShape(cells: readonly string[]): string | undefined {
    const { width, header } = this;
    const overflows = cells.length > width && cells.findLastIndex(isFilled) >= width;
    if (cells.length >= width && !overflows && !this.mayHaveSplitAmount(cells)) return undefined;
    const advice =
      cells.length > width ? `; put quotes around a value that holds ${quoted(header.delimiter)}` : '';
    return `the row has ${counted(cells.length, 'cell')} and the header has ${width}${advice}`;
  }

  /** An unquoted 12,50 pushes an empty last cell out, where it would pass for a trailing separator. */
  private mayHaveSplitAmount(cells: readonly string[]): boolean {
    if (this.header.delimiter !== ',' || cells.length <= this.header.cells.length) return false;
    return [...this.sources].some(
      ([field, column]) =>
        typeof column === 'number' &&
        ['major', 'minor'].includes(FIELDS[field]) &&
        /^[^.]*\d,\d+(\.\d+)?$|\.\d{3},\d+$/.test(cells.slice(column, column + 2).join()),
    );
  }

  private watchOrder(ms: number): void {
    const { order } = this;
    order.rises ||= ms > order.lastMs;
    order.falls ||= ms < order.lastMs;
    order.lastMs = ms;
  }
}

/** Metadata goes in as it was written, so that its numbers stay exact. */
function jsonOf(row: Draft): string {
  const { metadata } = row;
  if (metadata === undefined || !isJsonText(metadata)) return JSON.stringify(row);
  return withRawField(JSON.stringify({ ...row, metadata: undefined }), 'metadata', metadata);
}

function isJsonText(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}
