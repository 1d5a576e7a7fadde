interface Counted {
  readonly count: number;
  readonly latestMs: number;
}

/** How many records each queue gives, so that all are read up to about the same time and `total` is not passed. */
export function sharesInTimeOrder(queues: readonly (readonly Counted[])[], total: number): number[] {
  const shares = queues.map(() => 0);
  const batches = queues.flatMap((batches, queue) =>
    batches.map(({ count, latestMs }) => ({ queue, count, latestMs })),
  );
  let left = total;
  for (const { queue, count } of batches.sort((a, b) => a.latestMs - b.latestMs)) {
    // Even a batch with no records needs a share, to be passed.
    const share = Math.min(Math.max(count, 1), left);
    shares[queue] = (shares[queue] as number) + share;
    left -= share;
    if (left === 0) break;
  }
  return shares;
}
