import { setTimeout as delay } from 'node:timers/promises';
import type { Random } from '../../../bench/workload/random.js';
import type { Rig } from '../rig/rig.js';

export const INSTANCES = 3;

/** Does the damage, sees that it was real, and puts back any server. 'missed' is not counted, and goes again. */
export type Strike = (rig: Rig, random: Random) => Promise<void | 'missed'>;

export interface Fault {
  /** Its name is the fault's. */
  readonly strike: Strike;
  /** Faults on different targets may overlap, and so may two on instances. 'everything' strikes alone. */
  readonly target: 'instance' | 'database' | 'kafka' | 'everything';
  /** How often it recurs after its first time, against the others. */
  readonly weight: number;
  /** It replays or copies all that came before it, so it comes while that is little. */
  readonly early?: true;
  readonly needs?: 'a cluster' | 'a long run';
}

/** Chooses when a fault strikes, or how long it lasts. Never a way to wait for something. */
export function randomPause(random: Random, longestMs: number) {
  return delay(random.below(longestMs));
}

export function confirm(hasStruck: boolean, what: string) {
  if (!hasStruck) throw new Error(`The fault did not strike. Expected that ${what}`);
}
