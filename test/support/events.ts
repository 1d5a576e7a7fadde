/** A number makes a numbered event; a string makes an unnumbered one with that eventId. */
const event =
  (type: string) =>
  (accountId: string, place: number | string, amountMinor: number | string, more = {}) => ({
    accountId,
    ...(typeof place === 'number' ? { sequence: place } : { sequence: 'none', eventId: place }),
    type,
    amountMinor,
    currency: 'BRL',
    ...more,
  });

export const credit = event('credit');
export const debit = event('debit');
export const open = event('open');
export const limit = event('limit');
export const hold = event('hold');
export const capture = event('capture');

/** An event of a type that has no amount. */
export function plain(accountId: string, place: number | string, type: string, more = {}) {
  return { ...event(type)(accountId, place, 0, more), amountMinor: undefined, currency: undefined };
}

export function range(first: number, last: number) {
  return Array.from({ length: last - first + 1 }, (_, index) => first + index);
}
