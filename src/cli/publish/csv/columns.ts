import { UserError } from '../../../kernel/user-error.js';
import { printable } from '../../api-client.js';
import type { CsvOptions } from '../options.js';
import { quoted } from '../rows.js';

/** The event's fields by how a cell gives them, and the four that a table may give in major units. */
export const FIELDS = {
  accountId: 'id',
  sequence: 'count',
  type: 'word',
  amountMinor: 'minor',
  currency: 'code',
  holdId: 'id',
  final: 'flag',
  reverses: 'count',
  reversesEventId: 'id',
  eventId: 'id',
  occurredAt: 'time',
  reference: 'text',
  force: 'flag',
  expectedBalanceMinor: 'minor',
  metadata: 'text',
  amount: 'major',
  credit: 'major',
  debit: 'major',
  expectedBalance: 'major',
} as const;
export type Field = keyof typeof FIELDS;

const FIELD_NAMES = Object.keys(FIELDS) as Field[];

/** A field's column, or its constant. */
export type Sources = ReadonlyMap<Field, number | string>;

/** Headers are compared without their case, spaces, underscores and hyphens. */
function keyOf(header: string): string {
  return header
    .normalize('NFKC')
    .toLowerCase()
    .replace(/[\s_\p{Cf}-]/gu, '');
}

/** Which header gives each field, by the fields' own names and the flags. */
export class Columns {
  private readonly mapped: Map<Field, string>;
  private readonly constants: Map<Field, string>;

  constructor({ column = [], set = [] }: CsvOptions) {
    this.mapped = byField('--column', column);
    this.constants = byField('--set', set);
    if (this.constants.has('eventId') || (this.constants.get('sequence') ?? 'none') !== 'none')
      throw new UserError('--set cannot give an eventId or a number: the rows would all be one event.');
  }

  /** The fields that these cells would give as a header, each with all its columns. */
  match(cells: readonly string[]): Map<Field, number[]> {
    const keys = cells.map(keyOf);
    const taken = [...this.mapped.values()].map(keyOf);
    const found = new Map<Field, number[]>();
    for (const field of FIELD_NAMES) {
      const key = keyOf(this.mapped.get(field) ?? field);
      if (key === '' || (!this.mapped.has(field) && taken.includes(key))) continue;
      const columns = keys.flatMap((each, index) => (each === key ? [index] : []));
      if (columns.length > 0) found.set(field, columns);
    }
    // One of these words alone is a row's type, and beside an amount they only repeat it.
    const isPair = found.has('credit') && found.has('debit');
    if (!isPair || found.has('amount') || found.has('amountMinor')) {
      for (const field of ['credit', 'debit'] as const) if (!this.mapped.has(field)) found.delete(field);
    }
    return found;
  }

  sourcesIn(header: readonly string[], line: number): Sources {
    const found = this.match(header);
    const has = (...fields: Field[]): boolean =>
      fields.some((field) => found.has(field) || this.constants.has(field));
    const faults = [
      ...[...this.mapped]
        .filter(([field, name]) => name !== '' && !found.has(field))
        .map(([field, name]) => `there is no column ${quoted(name)} for ${field}`),
      ...[...found].filter(([, { length }]) => length > 1).map(([field]) => `two columns give ${field}`),
      ...[...this.constants.keys()]
        .filter((field) => found.has(field))
        .map((field) => `both a column and --set give ${field}; --column ${field}= ignores the column`),
    ];
    const demand = (field: Field): number =>
      faults.push(`no column gives ${field}; use --column ${field}=HEADER or --set ${field}=VALUE`);
    const hasAmount = has('amount', 'amountMinor', 'credit', 'debit');
    if (!has('accountId')) demand('accountId');
    if (!hasAmount && !has('type')) demand('amount');
    if (hasAmount && !has('currency')) demand('currency');
    if (faults.length > 0) {
      const lines = [
        `The header on line ${line} (${header.slice(0, 40).map(quoted).join(', ')}) does not fit:`,
        ...faults.map((fault) => `  - ${fault}`),
      ];
      throw new UserError(lines.map(printable).join('\n'));
    }
    return new Map(
      FIELD_NAMES.flatMap((field) => {
        const source = found.get(field)?.[0] ?? this.constants.get(field);
        return source === undefined ? [] : [[field, source] as const];
      }),
    );
  }
}

function byField(flag: string, pairs: NonNullable<CsvOptions['set']>): Map<Field, string> {
  const texts = new Map<Field, string>();
  for (const [name, text] of pairs) {
    const field = FIELD_NAMES.find((each) => keyOf(each) === keyOf(name));
    if (!field) throw new UserError(`${flag}: ${quoted(name)} is not one of ${FIELD_NAMES.join(', ')}.`);
    if (texts.has(field)) throw new UserError(`${flag} gives ${field} twice.`);
    texts.set(field, text);
  }
  return texts;
}
