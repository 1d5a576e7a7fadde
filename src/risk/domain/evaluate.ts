import { meetsAll } from './condition.js';
import { fieldOf, type RiskEvent } from './risk-event.js';
import type { Action, Rule, RuleSet, Window } from './rule.js';
import type { Timeline } from './timeline.js';

const MAX_SHOWN_LENGTH = 256;

export const VERDICTS = ['allow', 'review', 'block'] as const;
export type Verdict = (typeof VERDICTS)[number];

type Figures =
  { count: number } | { distinct: number; field: string } | { sumMinor: string; currency: string };

/** A rule that fired. */
export interface Hit {
  readonly id: string;
  readonly action: Action;
  readonly shadow: boolean;
  readonly observed: {
    readonly fields: Record<string, string | null>;
    readonly within?: string;
  } & Partial<Figures>;
}

/** The rules that fire for an event which the timeline already holds. */
export function evaluate({ rules }: RuleSet, timeline: Timeline, event: RiskEvent): Hit[] {
  const hits: Hit[] = [];
  for (const rule of rules) {
    const hit = hitOf(rule, timeline, event);
    if (hit) hits.push(hit);
  }
  return hits;
}

/** Whether an earlier event that has yet to arrive could change the verdict. */
export function restsOnAbsence(rules: RuleSet, hits: readonly Hit[]): boolean {
  return hits.some((hit) => !hit.shadow && absenceRuleOf(rules, hit) !== undefined);
}

/** After the wait only absences are looked at again, so that no count depends on how long it took. */
export function withoutFoundAbsences(
  rules: RuleSet,
  timeline: Timeline,
  event: RiskEvent,
  hits: readonly Hit[],
): Hit[] {
  return hits.filter((hit) => {
    const rule = absenceRuleOf(rules, hit);
    return !rule || hitOf(rule, timeline, event);
  });
}

/** The strictest wins. */
export function verdictOf(hits: readonly Hit[]): Verdict {
  return (
    VERDICTS.findLast((verdict) => hits.some(({ action, shadow }) => !shadow && action === verdict)) ??
    'allow'
  );
}

function absenceRuleOf({ rules }: RuleSet, hit: Hit): Rule | undefined {
  return rules.find(({ id, window }) => id === hit.id && window?.kind === 'notPrecededBy');
}

function hitOf({ id, action, shadow, when, window }: Rule, timeline: Timeline, event: RiskEvent): Hit | null {
  if (!meetsAll(event, when)) return null;
  const figures: Partial<Figures> | false = window ? figuresIfMet(window, timeline, event) : {};
  if (figures === false) return null;
  const shown = when.map(
    ({ field }) => [field, fieldOf(event, field)?.slice(0, MAX_SHOWN_LENGTH) ?? null] as const,
  );
  return {
    id,
    action,
    shadow,
    observed: { fields: Object.fromEntries(shown), ...figures, within: window?.within },
  };
}

function figuresIfMet(window: Window, timeline: Timeline, event: RiskEvent): Figures | false {
  switch (window.kind) {
    case 'count': {
      const count = timeline.count(window, event);
      return count > window.above && { count };
    }
    case 'distinct': {
      const distinct = timeline.distinct(window, event);
      return distinct > window.above && { distinct, field: window.field };
    }
    case 'sum': {
      const currency = event.currency ?? '';
      const limitMinor = window.aboveMinor.get(currency);
      if (limitMinor === undefined) return false;
      const sumMinor = timeline.sum(window, event);
      return sumMinor > limitMinor && { sumMinor: sumMinor.toString(), currency };
    }
    default: {
      // An event does not precede itself.
      const count = Math.max(0, timeline.count(window, event) - Number(meetsAll(event, window.where)));
      return count > 0 === (window.kind === 'precededBy') && { count };
    }
  }
}
