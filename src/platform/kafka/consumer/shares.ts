const LEAST_SHARE = 500;

interface Counted {
  readonly count: number;
  readonly latestMs: number;
}

/** How many records each queue gives, so that all are read up to about the same time and give about `total`. */
export function sharesInTimeOrder(queues: readonly (readonly Counted[])[], total: number): number[] {
  const shares = queues.map(() => 0);
  const batches = queues.flatMap((batches, queue) =>
    batches.map(({ count, latestMs }) => ({ queue, count, latestMs })),
  );
  let left = total;
  for (const { queue, count } of batches.sort((a, b) => a.latestMs - b.latestMs)) {
    const share = Math.min(count, left);
    shares[queue] = (shares[queue] as number) + share;
    left -= share;
    if (left === 0) break;
  }
  // Times are the producers' own. Whatever they say, no queue may be left waiting for ever.
  return shares.map((share) => Math.max(share, LEAST_SHARE));
}
