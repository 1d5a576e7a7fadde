import { fieldOf, type RiskEvent } from './risk-event.js';

export const NUMBER = /^-?\d+(\.\d+)?([eE][-+]?\d+)?$/;
const INTEGER = /^-?\d{1,100}$/;

export const COMPARISONS = {
  above: (sign: number): boolean => sign > 0,
  atLeast: (sign: number): boolean => sign >= 0,
  below: (sign: number): boolean => sign < 0,
  atMost: (sign: number): boolean => sign <= 0,
};

export type Condition = { readonly field: string } & (
  | { readonly test: 'in' | 'notIn'; readonly values: ReadonlySet<string> }
  | { readonly test: keyof typeof COMPARISONS; readonly bound: string }
  | { readonly test: 'present' | 'absent' }
);

export function meetsAll(event: RiskEvent, conditions: readonly Condition[]): boolean {
  for (const condition of conditions) if (!meets(fieldOf(event, condition.field), condition)) return false;
  return true;
}

/** A field that is not there meets nothing but `absent`, so no customer is blocked for what a sender left out. */
function meets(value: string | null, condition: Condition): boolean {
  if (value === null) return condition.test === 'absent';
  if ('values' in condition) return condition.values.has(value) === (condition.test === 'in');
  if ('bound' in condition)
    return NUMBER.test(value) && COMPARISONS[condition.test](compare(value, condition.bound));
  return condition.test === 'present';
}

/** Whole numbers, and so all money, compare exactly. */
function compare(value: string, bound: string): number {
  const exact = (text: string): bigint | number => (INTEGER.test(text) ? BigInt(text) : Number(text));
  const [left, right] = [exact(value), exact(bound)];
  return left > right ? 1 : left < right ? -1 : 0;
}
