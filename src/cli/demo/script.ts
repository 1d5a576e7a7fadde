import type { LedgerEvent } from '../../producer.js';

export const CURRENCY = 'BRL';

/** An account's events, numbered from 1. A negative amount is a debit. */
function eventsOf(accountId: string, amountsMinor: readonly number[]): LedgerEvent[] {
  return amountsMinor.map((amount, index) => ({
    accountId,
    sequence: index + 1,
    type: amount < 0 ? 'debit' : 'credit',
    amountMinor: Math.abs(amount),
    currency: CURRENCY,
  }));
}

const AMOUNTS_MINOR = {
  'CC-A': [1000_00, -700_00, 250_00, -100_00],
  'CC-B': [500_00, -120_00, -80_00, 40_00],
  'CC-C': [2000_00, -1500_00, 300_00, -750_00],
};

export const KEYED_ACCOUNTS = Object.keys(AMOUNTS_MINOR);

/** Interleaved: every account's first event, then every account's second, and so on. */
export const KEYED_EVENTS = Object.entries(AMOUNTS_MINOR)
  .flatMap(([accountId, amounts]) => eventsOf(accountId, amounts))
  .sort((a, b) => Number(a.sequence) - Number(b.sequence));

/** The keyless account repeats the events of its twin, so the two must end alike. */
export const TWIN_ACCOUNT = 'CC-A';
export const KEYLESS_ACCOUNT = 'CC-D';
export const KEYLESS_EVENTS = eventsOf(KEYLESS_ACCOUNT, AMOUNTS_MINOR[TWIN_ACCOUNT]);
