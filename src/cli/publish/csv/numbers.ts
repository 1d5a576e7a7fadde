import { parseMajor } from '../../../kernel/currencies.js';
import type { DecimalMark } from '../options.js';
import { type Convention, Unreadable } from './conventions.js';

/** Far more than any amount has. It keeps the patterns and BigInt quick. */
const MAX_LENGTH = 80;
const DIGITS = /^-?\d+$/;
/** Spaces and apostrophes only ever mark thousands. Groups of two are Indian: 12,34,567. */
const NUMBER_WITH = {
  point: /^(\d*|[1-9]\d{0,2}([,'’\s])(?:(?:\d{3}\2)*|(?:\d\d\2)+)\d{3})(?:\.(\d+))?$/,
  comma: /^(\d*|[1-9]\d{0,2}([.'’\s])(?:\d{3}\2)*\d{3})(?:,(\d+))?$/,
};
const SIGNED = /^(?:[-−–]\s*(.+)|(.+?)\s*[-−–]|\(\s*(.+?)\s*\))$/;
const EXPONENT = /^[-+]?\d+(?:[.,]\d+)?e[-+]\d+$/i;
const ERROR_CELL = /^#(#+|N\/A|(REF|VALUE|NUM|NULL|DIV\/0)!|NAME\?)$/;

/** What a spreadsheet leaves of a long number, or of a broken formula. */
export function spreadsheetDamage(text: string): Unreadable | undefined {
  return EXPONENT.test(text) || ERROR_CELL.test(text)
    ? new Unreadable('has been damaged by a spreadsheet; export the column again, as text')
    : undefined;
}

export class NumberReader {
  private readonly symbols = new Map<string, string[]>();

  constructor(private readonly decimalMark: Convention<DecimalMark>) {}

  whole(text: string, line: number): bigint | Unreadable {
    const plain = this.plain(text, 0, line);
    if (typeof plain !== 'string') return plain;
    return DIGITS.test(plain) ? BigInt(plain) : new Unreadable('must be a whole number, with no decimals');
  }

  /** Minor units, from major ones. */
  money(text: string, currency: string, decimals: number, line: number): bigint | Unreadable {
    const plain = this.plain(this.withoutCurrency(text, currency), decimals, line);
    if (typeof plain !== 'string') return plain;
    return (
      parseMajor(plain, decimals) ?? new Unreadable(`has more decimals than the ${decimals} of ${currency}`)
    );
  }

  /** The number as `parseMajor` takes it. */
  private plain(text: string, decimals: number, line: number): string | Unreadable {
    if (text.length > MAX_LENGTH) return new Unreadable('is too long for a number');
    if (DIGITS.test(text)) return text;
    const signed = SIGNED.exec(text);
    const unsigned = signed ? ((signed[1] ?? signed[2] ?? signed[3]) as string) : text.replace(/^\+\s*/, '');
    const [point, comma] = [NUMBER_WITH.point, NUMBER_WITH.comma].map((pattern) => {
      const [all, whole = '', , fraction] = pattern.exec(unsigned) ?? [];
      return all && `${signed ? '-' : ''}${whole.replace(/\D/g, '') || '0'}${fraction ? `.${fraction}` : ''}`;
    });

    if (point && comma) return point === comma ? point : this.settle({ point, comma }, decimals);
    const only = point || comma;
    if (!only) return spreadsheetDamage(text) ?? new Unreadable('is not a number');
    return this.decimalMark.observe(point ? 'point' : 'comma', line) ?? only;
  }

  private settle(readings: Record<DecimalMark, string>, decimals: number): string | Unreadable {
    const mark = this.decimalMark.ask();
    // Beside 5.00, a 1.000 is as likely to be another person's thousand as to have a zero too many.
    if (mark && (this.decimalMark.isGiven || decimals >= 3 || DIGITS.test(readings[mark])))
      return readings[mark];
    const shown = (reading: string): string => String(Number(reading));
    return new Unreadable(
      `is ambiguous: ${shown(readings.point)} with --decimal-mark point, ${shown(readings.comma)} with --decimal-mark comma`,
    );
  }

  /** Only the row's own currency is taken off: any other leaves text that is not a number. */
  private withoutCurrency(text: string, currency: string): string {
    if (!/[\p{L}\p{Sc}]/u.test(text)) return text;
    let symbols = this.symbols.get(currency);
    if (!symbols) this.symbols.set(currency, (symbols = symbolsOf(currency)));
    const [, before = '', sign = '', digits = '', after = ''] =
      /^([-−–+(]?)([^\d.,(+−–-]*)([-−–+(]?[\d.,](?:.*\d)?)(\D*)$/.exec(text.slice(0, MAX_LENGTH + 1)) ?? [];
    if (symbols.includes(sign.trim())) return before + digits + after;
    const symbol = symbols.find((each) => after.includes(each));
    return symbol ? (before + sign + digits + after.replace(symbol, '')).trim() : text;
  }
}

function symbolsOf(currency: string): string[] {
  if (!/^[A-Z]{3}$/.test(currency)) return [currency];
  const symbols = (['symbol', 'narrowSymbol'] as const).flatMap((currencyDisplay) =>
    new Intl.NumberFormat('en', { style: 'currency', currency, currencyDisplay })
      .formatToParts(0)
      .filter(({ type }) => type === 'currency'),
  );
  return [currency, ...symbols.map(({ value }) => value)];
}
