import { formatMajor, knownCurrencies } from '../kernel/currencies.js';
import type { Balance, Source } from './api/types.js';

const ISO_CURRENCIES = knownCurrencies();
const AGE_UNITS = [
  ['d', 86_400],
  ['h', 3600],
  ['min', 60],
] as const;

export const formatCount = (count: string | number): string => BigInt(count).toLocaleString('en');

export const formatRate = (rate: number): string =>
  rate.toLocaleString('en', { maximumFractionDigits: rate < 10 ? 1 : 0 });

export const counted = (count: number, noun: string): string =>
  `${formatCount(count)} ${noun}${count === 1 ? '' : 's'}`;

/** Only an account's own balance tells the decimal places of a currency outside ISO 4217. */
export function decimalsOf(currency: string | null, account?: Balance): number | undefined {
  if (account?.currency !== currency) return ISO_CURRENCIES.get(currency ?? '');
  return account.balance === null ? undefined : (account.balance.split('.')[1]?.length ?? 0);
}

export function formatMoney(minor: string, currency: string | null, account?: Balance): string {
  const decimals = decimalsOf(currency, account);
  const amount = formatMajor(BigInt(minor), decimals ?? 0).replace(/\d+/, formatCount);
  return [amount, currency, decimals === undefined && '(minor units)'].filter(Boolean).join(' ');
}

export function formatAge(since: string): string {
  const seconds = Math.max(0, (Date.now() - Date.parse(since)) / 1000);
  const [unit, length] = AGE_UNITS.find(([, each]) => seconds >= 2 * each) ?? ['s', 1];
  return `${Math.floor(seconds / length)} ${unit}`;
}

export const formatSource = ({ topic, partition, offset }: Source): string =>
  `${topic}, partition ${partition}, offset ${offset}`;

export const words = (code: string): string => code.replaceAll('_', ' ');

/** Bytes that are not UTF-8 show as U+FFFD. */
export function decodeBase64(base64: string): string {
  return new TextDecoder().decode(Uint8Array.from(atob(base64), (character) => character.charCodeAt(0)));
}
