import { setTimeout as delay } from 'node:timers/promises';

export { freePort } from '../../src/platform/local-stack/free-port.ts';

/** Repeats `check` until it neither throws nor returns false, null or undefined. */
export async function eventually<T>(check: () => T | Promise<T>, timeoutMs = 60_000) {
  const deadline = Date.now() + timeoutMs;
  for (;;) {
    let failure: unknown;
    try {
      const result = await check();
      if (result !== false && result != null) return result as Exclude<NonNullable<T>, false>;
      failure = new Error(`Still not true after ${timeoutMs} ms: ${check.toString()}`);
    } catch (error) {
      failure = error;
    }
    if (Date.now() > deadline) throw failure;
    await delay(25);
  }
}
