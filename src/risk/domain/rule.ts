import type { Condition } from './condition.js';

export const ACTIONS = ['review', 'block'] as const;
export type Action = (typeof ACTIONS)[number];

/** A test on the user's events that meet `where`, with times in (t − within, t]. */
export type Window = {
  readonly where: readonly Condition[];
  readonly withinMs: number;
  /** As the file has it, such as 24h. */
  readonly within: string;
} & (
  | { readonly kind: 'count'; readonly above: number }
  | { readonly kind: 'distinct'; readonly field: string; readonly above: number }
  | { readonly kind: 'sum'; readonly aboveMinor: ReadonlyMap<string, bigint> }
  | { readonly kind: 'precededBy' | 'notPrecededBy' }
);

export interface Rule {
  readonly id: string;
  readonly action: Action;
  /** It is reported, and decides nothing. */
  readonly shadow: boolean;
  readonly when: readonly Condition[];
  readonly window: Window | null;
}

export class RuleSet {
  readonly windows: readonly Window[];
  readonly longestWindowMs: number;
  private readonly currencies: readonly (string | null)[];

  constructor(
    readonly version: string,
    readonly rules: readonly Rule[],
  ) {
    this.windows = rules.flatMap(({ window }) => window ?? []);
    this.longestWindowMs = Math.max(0, ...this.windows.map(({ withinMs }) => withinMs));
    this.currencies = this.windows.flatMap((window) =>
      window.kind === 'sum' ? [...window.aboveMinor.keys()] : [],
    );
  }

  /** A number for each window or, in a sum, for each of its currencies. */
  slotOf(window: Window, currency: string | null): number {
    const row = window.kind === 'sum' ? 1 + this.currencies.indexOf(currency) : 0;
    return row * this.windows.length + this.windows.indexOf(window);
  }

  windowOf(slot: number): Window {
    return this.windows[slot % this.windows.length] as Window;
  }
}
