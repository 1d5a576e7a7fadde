import type { Currencies } from '../../../kernel/currencies.js';
import type { CsvOptions } from '../options.js';
import { quoted } from '../rows.js';
import { type Field, FIELDS, type Sources } from './columns.js';
import { type Conventions, Unreadable } from './conventions.js';
import { NumberReader, spreadsheetDamage } from './numbers.js';
import { TimeReader } from './times.js';

const FLAGS = new Map(Object.entries({ true: true, yes: true, 1: true, false: false, no: false, 0: false }));
const TYPES = new Map(Object.entries({ c: 'credit', cr: 'credit', d: 'debit', dr: 'debit' }));
/** How an export keeps a spreadsheet from taking 00123 for a number. */
const TEXT_FORMULA = /^="([^"]*)"$/;

/** A row's fields, each in one spelling. Whether they make an event is for `parseEvent` to say. */
export type Draft = {
  [Name in Field]?: (typeof FIELDS)[Name] extends 'flag'
    ? boolean | string
    : (typeof FIELDS)[Name] extends 'count'
      ? number | string
      : string;
};

export class RowReader {
  /** Whether any amount has stood for its type, and whether any of those was negative. */
  readonly signs = { firstLine: 0, anyNegative: false };
  private readonly numbers: NumberReader;
  private readonly times: TimeReader;
  private readonly sources: readonly (readonly [Field, number | string])[];
  private readonly hasType: boolean;

  constructor(
    sources: Sources,
    private readonly options: CsvOptions,
    private readonly conventions: Conventions,
    private readonly currencies: Currencies,
  ) {
    this.numbers = new NumberReader(conventions.decimalMark);
    this.times = new TimeReader(options, conventions.dateOrder);
    this.sources = [...sources];
    this.hasType = sources.has('type');
  }

  /** The row, or its faults. */
  read(cells: readonly string[], line: number): Draft | string {
    const values: Partial<Record<Field, string | number | boolean>> = {};
    const row = values as Draft;
    let faults = '';
    for (const [field, source] of this.sources) {
      let text = typeof source === 'string' ? source : (cells[source] as string).trim();
      if (text.startsWith('=')) text = text.replace(TEXT_FORMULA, '$1');
      if (text === '' || (text === '-' && (field === 'credit' || field === 'debit'))) continue;
      const value = this.valueOf(field, text, row, line);
      if (value instanceof Unreadable) faults += `; ${field} ${quoted(text)} ${value.reason}`;
      else values[field] = value;
    }
    return faults ? faults.slice(2) : (this.settleAmount(row, line) ?? settleBalance(row) ?? row);
  }

  private valueOf(
    field: Field,
    text: string,
    row: Draft,
    line: number,
  ): string | number | boolean | Unreadable {
    switch (FIELDS[field]) {
      case 'text':
        return text;
      case 'id':
        return spreadsheetDamage(text) ?? text;
      case 'code':
        return text.toUpperCase();
      case 'word':
        return TYPES.get(text.toLowerCase()) ?? text.toLowerCase();
      case 'flag':
        return FLAGS.get(text.toLowerCase()) ?? text;
      case 'time':
        return this.times.read(text, line);
      case 'count': {
        if (!/\d/.test(text)) return text.toLowerCase();
        const count = this.numbers.whole(text, line);
        return typeof count === 'bigint' && count <= Number.MAX_SAFE_INTEGER
          ? Number(count)
          : digitsOf(count);
      }
      case 'minor':
        return digitsOf(this.numbers.whole(text, line));
      case 'major': {
        const { currency = '' } = row;
        const decimals = this.currencies.get(currency);
        return decimals === undefined
          ? new Unreadable(`needs a currency of ISO 4217 or EXTRA_CURRENCIES, not ${quoted(currency)}`)
          : digitsOf(this.numbers.money(text, currency, decimals, line));
      }
    }
  }

  /** Leaves the type and `amountMinor`, from whichever columns tell them. */
  private settleAmount(row: Draft, line: number): string | undefined {
    let { amount } = row;
    if (row.credit !== undefined || row.debit !== undefined) {
      const { credit = '0', debit = '0' } = row;
      if (credit !== '0' && debit !== '0') return 'the row has both a credit and a debit';
      const type = debit !== '0' || row.credit === undefined ? 'debit' : 'credit';
      if ((row.type ??= type) !== type) return `the row has a ${type}, but its type is ${quoted(row.type)}`;
      if (amount !== undefined) return `the row has both an amount and a ${type}`;
      amount = row[type];
    }
    row.amount = row.credit = row.debit = undefined;

    if (amount !== undefined && (row.amountMinor ??= amount) !== amount)
      return 'amount and amountMinor differ';
    if (row.amountMinor === undefined) return this.hasType ? undefined : 'the row has no amount';
    const isNegative = row.amountMinor.startsWith('-');
    if (row.type === undefined && !this.hasType) {
      row.type = isNegative === (this.options.positive === 'debit') ? 'credit' : 'debit';
      this.signs.firstLine ||= line;
      this.signs.anyNegative ||= isNegative;
    } else if (row.type === 'debit' && amount !== undefined && amount !== '0') {
      const clash = this.conventions.debitSign.observe(isNegative ? 'negative' : 'positive', line);
      if (clash) return `the row ${clash.reason}`;
    } else {
      return undefined;
    }
    if (isNegative) row.amountMinor = row.amountMinor.slice(1);
    return undefined;
  }
}

function settleBalance(row: Draft): string | undefined {
  const { expectedBalance } = row;
  row.expectedBalance = undefined;
  return expectedBalance !== undefined && (row.expectedBalanceMinor ??= expectedBalance) !== expectedBalance
    ? 'expectedBalance and expectedBalanceMinor differ'
    : undefined;
}

function digitsOf(number: bigint | Unreadable): string | Unreadable {
  return typeof number === 'bigint' ? number.toString() : number;
}
