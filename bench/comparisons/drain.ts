import { formatCount } from '../report/format.js';
import type { Measurement } from '../report/report.js';
import { publishBacklog } from '../rig/backlog.js';
import { type Drain, drain } from '../rig/product.js';
import { AUTO_COMMIT, floorRate, textbookRate } from '../rig/references.js';
import type { Rig } from '../rig/rig.js';
import { type Comparison, inTurns, shared } from './comparison.js';

const MEMORY_LIMIT_MB = 512;

export const plainBacklog = shared((rig) => publishBacklog(rig));
let plainDrains: Drain[] | undefined;

export const plainDrain: Comparison = {
  name: 'drain',
  summary: 'a backlog on three partitions, against the textbook consumer and bare COPY; peak memory',
  async *run(rig) {
    const backlog = await plainBacklog(rig);
    const { product, textbook, autoCommit, floor } = await inTurns(rig, {
      product: () => drain(rig, backlog),
      textbook: () => textbookRate(rig, backlog, 'each event'),
      autoCommit: () => textbookRate(rig, backlog, 'auto'),
      floor: () => floorRate(rig, backlog),
    });
    plainDrains = product;
    const work = `drain ${formatCount(rig.sizes.events)} events`;
    const drained = { work, unit: 'events/s', productRuns: ratesOf(product) };
    yield { ...drained, referenceName: 'textbook', referenceRuns: textbook, target: { atLeast: 100 } };
    yield { ...drained, referenceName: AUTO_COMMIT, referenceRuns: autoCommit, target: { atLeast: 100 } };
    yield { ...drained, referenceName: 'floor', referenceRuns: floor, target: { atLeast: 0.5 } };
    yield peakMemory(rig.sizes.events, product);
  },
};

/** Only if the drain comparison was left out of this run. */
export async function measurePlainDrain(rig: Rig): Promise<Drain[]> {
  const backlog = await plainBacklog(rig);
  return (plainDrains ??= (await inTurns(rig, { plain: () => drain(rig, backlog) })).plain);
}

export async function againstPlainDrain(
  rig: Rig,
  work: string,
  drains: readonly Drain[],
  atLeast: number,
): Promise<Measurement> {
  return {
    work,
    unit: 'events/s',
    productRuns: ratesOf(drains),
    referenceName: 'plain drain',
    referenceRuns: ratesOf(await measurePlainDrain(rig)),
    target: { atLeast },
  };
}

export function peakMemory(events: number, drains: readonly Drain[]): Measurement {
  return withinMemory(`peak memory, backlog of ${formatCount(events)}`, drains);
}

/** A limit must hold every time, so this is the highest of the runs, not their median. */
export function withinMemory(
  work: string,
  runs: readonly { peakMegabytes: number }[],
  limitMegabytes = MEMORY_LIMIT_MB,
): Measurement {
  return {
    work,
    unit: 'MB',
    productRuns: [Math.max(...runs.map(({ peakMegabytes }) => peakMegabytes))],
    referenceName: 'limit',
    referenceRuns: [limitMegabytes],
    target: { below: 1 },
  };
}

export function ratesOf(drains: readonly Drain[]): number[] {
  return drains.map(({ eventsPerSecond }) => eventsPerSecond);
}
