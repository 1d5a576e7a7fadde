import type { Sizes } from '../options.js';
import { CONNECTIONS } from './http-client.js';

/** Every connection sends its next request as soon as it has an answer. */
export async function requestsPerSecond(
  { warmUpSeconds, seconds }: Sizes,
  request: () => Promise<unknown>,
): Promise<number> {
  const fromMs = performance.now() + warmUpSeconds * 1000;
  const toMs = fromMs + seconds * 1000;
  let answered = 0;
  const keepAsking = async (): Promise<void> => {
    for (let nowMs = performance.now(); nowMs < toMs;) {
      await request();
      nowMs = performance.now();
      if (nowMs >= fromMs && nowMs < toMs) answered++;
    }
  };
  await Promise.all(Array.from({ length: CONNECTIONS }, keepAsking));
  return answered / seconds;
}
