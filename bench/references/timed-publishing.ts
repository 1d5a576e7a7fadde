import type { BacklogShape } from '../rig/backlog.js';
import { type BenchEvent, Workload } from '../workload/workload.js';
import { task } from './environment.js';

const WARM_UP_SHARE = 0.2;

/** Prints the rate of `publish`, which is handed ready objects: writing the JSON is part of its work. */
export async function timePublishing(publish: (events: BenchEvent[]) => Promise<unknown>): Promise<void> {
  const shape = task<BacklogShape>();
  const events = [...new Workload(shape).take(shape.events)];
  await publish(events.splice(0, Math.floor(WARM_UP_SHARE * events.length)));
  const startMs = performance.now();
  await publish(events);
  console.log((1000 * events.length) / (performance.now() - startMs));
}
