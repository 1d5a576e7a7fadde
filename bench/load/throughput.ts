import type { Sizes } from '../options.js';
import { p99 } from '../report/statistics.js';
import { CONNECTIONS } from './http-client.js';

/** Every connection sends its next request as soon as it has an answer. */
export async function underLoad(
  { warmUpSeconds, seconds }: Sizes,
  request: () => Promise<unknown>,
): Promise<{ perSecond: number; p99Ms: number }> {
  const fromMs = performance.now() + warmUpSeconds * 1000;
  const toMs = fromMs + seconds * 1000;
  const latencies: number[] = [];
  const keepAsking = async (): Promise<void> => {
    for (let nowMs = performance.now(); nowMs < toMs;) {
      const askedMs = nowMs;
      await request();
      nowMs = performance.now();
      if (nowMs >= fromMs && nowMs < toMs) latencies.push(nowMs - askedMs);
    }
  };
  await Promise.all(Array.from({ length: CONNECTIONS }, keepAsking));
  return { perSecond: latencies.length / seconds, p99Ms: p99(latencies) };
}

export async function requestsPerSecond(sizes: Sizes, request: () => Promise<unknown>): Promise<number> {
  return (await underLoad(sizes, request)).perSecond;
}
