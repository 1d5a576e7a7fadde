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

export function range(first: number, last: number) {
  return Array.from({ length: last - first + 1 }, (_, index) => first + index);
}
