import { data as iso4217 } from 'currency-codes';

/** Decimal places by upper-case currency code. */
export type Currencies = ReadonlyMap<string, number>;

// ISO 4217 codes that are newer than the package's list.
const RECENT_CODES = { XCG: 2, XAD: 2 };

export function knownCurrencies(extra: Readonly<Record<string, number>> = {}): Currencies {
  return new Map([
    ...iso4217.map(({ code, digits }) => [code, digits] as const),
    ...Object.entries({ ...RECENT_CODES, ...extra }).map(
      ([code, decimals]) => [code.toUpperCase(), decimals] as const,
    ),
  ]);
}

/** 30000n with 2 decimals is "300.00". */
export function formatMajor(amountMinor: bigint, decimals: number): string {
  if (decimals === 0) return amountMinor.toString();
  const digits = (amountMinor < 0n ? -amountMinor : amountMinor).toString().padStart(decimals + 1, '0');
  return `${amountMinor < 0n ? '-' : ''}${digits.slice(0, -decimals)}.${digits.slice(-decimals)}`;
}

/** "300.5" with 2 decimals is 30050n. Undefined for text that is no plain decimal, or that would need rounding. */
export function parseMajor(text: string, decimals: number): bigint | undefined {
  const [, whole, fraction = ''] = /^(-?\d+)(?:\.(\d+))?$/.exec(text) ?? [];
  if (whole === undefined || /[^0]/.test(fraction.slice(decimals))) return undefined;
  return BigInt(whole + fraction.slice(0, decimals).padEnd(decimals, '0'));
}
