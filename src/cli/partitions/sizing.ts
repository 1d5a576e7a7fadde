const HEADROOM_PERCENT = 20n;

/** In records a second, with at most three decimals. */
export interface Rates {
  readonly produceRate: number;
  readonly consumeRate: number;
  readonly partitionWriteRate: number;
  readonly partitionReadRate: number;
}

export function partitionsFor(rates: Rates): number {
  return Math.max(
    withHeadroom(rates.produceRate, rates.partitionWriteRate),
    withHeadroom(rates.consumeRate, rates.partitionReadRate),
  );
}

/** In whole numbers, since a product that is a hair too large would round up to one partition too many. */
function withHeadroom(rate: number, partitionRate: number): number {
  const thousandths = (value: number): bigint => BigInt(Math.round(value * 1000));
  const divisor = 100n * thousandths(partitionRate);
  return Number(((100n + HEADROOM_PERCENT) * thousandths(rate) + divisor - 1n) / divisor);
}

/** A key stays if its hash leaves the same remainder by both counts: min(a, b) of every lcm(a, b) hashes do. */
export function remappedShare(from: number, to: number): number {
  const larger = Math.max(from, to);
  return (larger - greatestCommonDivisor(from, to)) / larger;
}

function greatestCommonDivisor(first: number, second: number): number {
  return second === 0 ? first : greatestCommonDivisor(second, first % second);
}
