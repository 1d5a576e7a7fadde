// A worker thread that ticks on time. Node's timers are up to a millisecond late, which is as long as a read takes.
import { parentPort, workerData } from 'node:worker_threads';
import { nowMs } from './schedule.js';

const { intervalMs } = workerData as { intervalMs: number };
const neverNotified = new Int32Array(new SharedArrayBuffer(4));

for (let dueMs = nowMs() + intervalMs; ; dueMs += intervalMs) {
  Atomics.wait(neverNotified, 0, 0, Math.max(0, dueMs - nowMs()));
  parentPort?.postMessage(dueMs);
}
