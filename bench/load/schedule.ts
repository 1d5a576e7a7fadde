import { Worker } from 'node:worker_threads';

/** One clock for all threads, which `performance.now` is not. */
export function nowMs(): number {
  return Number(process.hrtime.bigint()) / 1e6;
}

export interface Timing {
  readonly dueMs: number;
  readonly latencyMs: number;
}

/**
 * Starts `action` at a fixed rate, whether or not earlier ones have ended, until `meanwhile` is done. Each is
 * timed from when it was due, so a stall counts for every action that it delays (no coordinated omission).
 */
export async function onSchedule<Result>(
  perSecond: number,
  action: () => Promise<unknown>,
  meanwhile: () => Promise<Result>,
): Promise<[Timing[], Result]> {
  const timings: Timing[] = [];
  const started: Promise<unknown>[] = [];
  const failures: unknown[] = [];
  const metronome = new Worker(new URL('./metronome.js', import.meta.url), {
    workerData: { intervalMs: 1000 / perSecond },
  });
  metronome.on('message', (dueMs: number) => {
    const record = () => timings.push({ dueMs, latencyMs: nowMs() - dueMs });
    started.push(action().then(record, (error: unknown) => failures.push(error)));
  });
  const result = await meanwhile().finally(() => metronome.terminate());
  await Promise.all(started);
  if (failures.length > 0) throw failures[0];
  return [timings, result];
}

export interface Period {
  readonly fromMs: number;
  readonly toMs: number;
}

export async function periodOf(work: () => Promise<unknown>): Promise<Period> {
  const fromMs = nowMs();
  await work();
  return { fromMs, toMs: nowMs() };
}

export function latenciesIn(timings: readonly Timing[], { fromMs, toMs }: Period): number[] {
  return timings.filter(({ dueMs }) => dueMs >= fromMs && dueMs < toMs).map(({ latencyMs }) => latencyMs);
}
