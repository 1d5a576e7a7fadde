/** Up to here a count is quick, and so always exact. */
const QUICK_COUNT = 2_000;
const FRESH_MS = 10_000;
const USABLE_MS = 60_000;

/** Counting takes as long as there are rows, so a large count is answered from memory and renewed behind the answer. */
export function largeCount<Result extends { count: number }>(
  count: () => Promise<Result>,
): () => Promise<Result> {
  let last: { result: Result; atMs: number } | undefined;
  let counting: Promise<Result> | undefined;
  const renew = async (): Promise<Result> => {
    const result = await count();
    last = result.count > QUICK_COUNT ? { result, atMs: performance.now() } : undefined;
    return result;
  };
  return () => {
    if (!last) return renew();
    const ageMs = performance.now() - last.atMs;
    if (ageMs > FRESH_MS) (counting ??= renew().finally(() => (counting = undefined))).catch(() => undefined);
    return ageMs > USABLE_MS && counting ? counting : Promise.resolve(last.result);
  };
}
