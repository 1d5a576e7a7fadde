import type { Sizes } from '../options.js';
import { median } from './statistics.js';

/** A bound on the product's figure divided by the reference's. */
export type Target = { readonly atLeast: number } | { readonly atMost: number } | { readonly below: number };

export interface Measurement {
  readonly work: string;
  readonly unit: string;
  readonly productRuns: readonly number[];
  readonly referenceName: string;
  readonly referenceRuns: readonly number[];
  readonly target: Target;
}

export interface Row extends Measurement {
  readonly comparison: string;
  readonly product: number;
  readonly reference: number;
  readonly ratio: number;
  readonly met: boolean;
}

export interface Report {
  readonly machine: Readonly<Record<string, string>>;
  readonly sizes: Sizes;
  readonly rows: Row[];
  readonly failures: { comparison: string; error: string }[];
}

export function judge(comparison: string, measurement: Measurement): Row {
  const product = median(measurement.productRuns);
  const reference = median(measurement.referenceRuns);
  const ratio = product / reference;
  return { comparison, ...measurement, product, reference, ratio, met: meets(ratio, measurement.target) };
}

function meets(ratio: number, target: Target): boolean {
  if ('atLeast' in target) return ratio >= target.atLeast;
  return 'atMost' in target ? ratio <= target.atMost : ratio < target.below;
}
