import type { Target } from './report.js';

export function formatCount(count: number): string {
  return count.toLocaleString('en-US');
}

/** A fourth digit would be noise. */
export function formatFigure(figure: number): string {
  return figure.toLocaleString('en-US', { maximumSignificantDigits: 3 });
}

export function formatTarget(target: Target): string {
  if ('atLeast' in target) return `≥ ${target.atLeast}×`;
  return 'atMost' in target ? `≤ ${target.atMost}×` : `< ${target.below}×`;
}
