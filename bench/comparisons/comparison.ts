import type { Measurement } from '../report/report.js';
import type { Rig } from '../rig/rig.js';

export interface Comparison {
  readonly name: string;
  readonly summary: string;
  run(rig: Rig): AsyncIterable<Measurement>;
}

type Sides = Record<string, () => Promise<unknown>>;
type Results<Of extends Sides> = { [Side in keyof Of]: Awaited<ReturnType<Of[Side]>>[] };

/** The sides take turns, so that a machine whose speed drifts treats them alike. */
export async function inTurns<Of extends Sides>(rig: Rig, sides: Of): Promise<Results<Of>> {
  const results: Record<string, unknown[]> = {};
  for (let run = 0; run < rig.sizes.runs; run++) {
    for (const [side, measure] of Object.entries(sides)) (results[side] ??= []).push(await measure());
  }
  return results as Results<Of>;
}

/** For what several comparisons share: the first to ask makes it, and it lasts until the servers stop. */
export function shared<T>(make: (rig: Rig) => Promise<T>): (rig: Rig) => Promise<T> {
  let made: Promise<T> | undefined;
  return (rig) => (made ??= make(rig));
}
