import fc from 'fast-check';
import type { Condition } from '../../src/risk/domain/condition.js';
import { evaluate, verdictOf } from '../../src/risk/domain/evaluate.js';
import { parseRiskEvent, type RiskEvent } from '../../src/risk/domain/risk-event.js';
import { type Rule, RuleSet } from '../../src/risk/domain/rule.js';
import { Timeline } from '../../src/risk/domain/timeline.js';

const START_MS = 1_700_000_000_000;
const FAR_FUTURE_MS = Date.UTC(9000, 0);
const PAST_DOUBLES = 2n ** 53n;
const TYPES = ['login', 'payment', 'withdrawal'];
const COUNTRIES = ['BR', 'NO', 'US', 'JP'];

const amounts = fc.oneof(
  fc.bigInt(0n, 5n),
  fc.bigInt(PAST_DOUBLES, PAST_DOUBLES + 2n),
  fc.constant(2n ** 63n - 1n),
);
const maybe = <T>(values: fc.Arbitrary<T>) => fc.option(values, { nil: undefined });
const among = (field: string, values: string[]) =>
  fc.record({
    field: fc.constant(field),
    test: fc.constantFrom('in', 'notIn'),
    values: fc.subarray(values, { minLength: 1 }).map((chosen) => new Set(chosen)),
  });
const conditions = fc.array(
  fc.oneof(
    among('type', TYPES),
    among('country', COUNTRIES),
    fc.record({ field: fc.constant('country'), test: fc.constantFrom('present', 'absent') }),
    fc.record({
      field: fc.constant('amountMinor'),
      test: fc.constantFrom('above', 'atLeast', 'below', 'atMost'),
      bound: amounts.map(String),
    }),
  ),
  { maxLength: 2 },
);
const windows = fc.record({
  kind: fc.constantFrom('count', 'distinct', 'sum', 'precededBy', 'notPrecededBy'),
  where: fc.oneof(fc.constant([]), conditions),
  withinMs: fc.integer({ min: 1, max: 30 }),
  field: fc.constant('country'),
  above: fc.nat(3),
  aboveMinor: fc.tuple(amounts, amounts).map(([USD, EUR]) => new Map(Object.entries({ USD, EUR }))),
});
const ruleLists = fc
  .array(
    fc.record({
      action: fc.constantFrom('review', 'block'),
      shadow: fc.boolean(),
      when: conditions,
      window: fc.option(windows),
    }),
    { minLength: 1, maxLength: 6 },
  )
  .map((rules) => rules.map((rule, index) => ({ id: `rule-${index}`, ...rule })) as unknown as Rule[]);

/** Times are whole milliseconds close together, so ties and the edges of windows come up all the time. */
const steps = fc.array(
  fc.record({
    advanceMs: fc.nat(2),
    offsetMs: fc.oneof(
      { weight: 6, arbitrary: fc.constant(0) },
      { weight: 3, arbitrary: fc.integer({ min: -40, max: 5 }) },
      { weight: 1, arbitrary: fc.constant(FAR_FUTURE_MS - START_MS) },
    ),
    forgets: fc.nat(7).map((draw) => draw === 0),
    fields: fc.record({
      type: fc.constantFrom(...TYPES),
      country: maybe(fc.constantFrom(...COUNTRIES)),
      currency: maybe(fc.constantFrom('USD', 'USD', 'EUR', 'JPY')),
      amountMinor: maybe(amounts.map(String)),
    }),
  }),
  { maxLength: 120, size: 'max' },
);

function holds(event: any, condition: Condition & { values?: any; bound?: any }) {
  const value = event[condition.field];
  if (value === undefined) return condition.test === 'absent';
  return {
    present: () => true,
    absent: () => false,
    in: () => condition.values.has(value),
    notIn: () => !condition.values.has(value),
    above: () => BigInt(value) > BigInt(condition.bound),
    atLeast: () => BigInt(value) >= BigInt(condition.bound),
    below: () => BigInt(value) < BigInt(condition.bound),
    atMost: () => BigInt(value) <= BigInt(condition.bound),
  }[condition.test]();
}

/** What a rule observes if it fires, from a scan of every event that has arrived. */
function bruteForce({ when, window }: Rule, arrived: any[], event: any) {
  if (!when.every((condition) => holds(event, condition))) return false;
  if (!window) return {};
  const inside = arrived.filter(
    (other) =>
      other.timestamp <= event.timestamp &&
      event.timestamp - other.timestamp < window.withinMs &&
      window.where.every((condition) => holds(other, condition)),
  );
  if (window.kind === 'count') return inside.length > window.above && { count: inside.length };
  if (window.kind === 'distinct') {
    const distinct = new Set(inside.flatMap((other) => other[window.field] ?? [])).size;
    return distinct > window.above && { distinct };
  }
  if (window.kind === 'sum') {
    const limit = window.aboveMinor.get(event.currency);
    const sum = inside
      .filter((other) => other.currency === event.currency)
      .reduce((total, other) => total + BigInt(other.amountMinor ?? 0), 0n);
    return limit !== undefined && sum > limit && { sumMinor: String(sum) };
  }
  const count = inside.filter((other) => other !== event).length;
  return (window.kind === 'precededBy' ? count > 0 : count === 0) && { count };
}

test('the evaluator agrees with a scan of the whole history', () => {
  const kindsFired = new Set<string | undefined>();
  const agrees = fc.property(ruleLists, steps, (list, history) => {
    const rules = new RuleSet('test', list);
    const timeline = new Timeline(rules);
    const arrived: any[] = [];
    let nowMs = START_MS;
    const times = history.map(({ advanceMs, offsetMs }) => (nowMs += advanceMs) + offsetMs);

    history.forEach(({ fields, forgets }, index) => {
      // As much as can go without touching the window of any event still to come.
      if (forgets) timeline.advanceTo(Math.min(...times.slice(index)));
      const sent = { userId: 'u', timestamp: times[index], ...fields };
      const event = parseRiskEvent(Buffer.from(JSON.stringify(sent)), 0) as RiskEvent;
      arrived.push(sent);
      timeline.add(event);
      const hits = evaluate(rules, timeline, event);

      const fired = list.flatMap((rule) => {
        const figures = bruteForce(rule, arrived, sent);
        return figures ? { rule, figures } : [];
      });
      const actions = fired.filter(({ rule }) => !rule.shadow).map(({ rule }) => rule.action);
      const verdict = actions.includes('block') ? 'block' : actions.length > 0 ? 'review' : 'allow';
      for (const { rule } of fired) kindsFired.add(rule.window?.kind);
      const seen = hits.map(({ id, observed: { count, distinct, sumMinor } }: any) => [
        id,
        { count, distinct, sumMinor },
      ]);
      expect(JSON.stringify([verdictOf(hits), seen])).toBe(
        JSON.stringify([verdict, fired.map(({ rule, figures }) => [rule.id, figures])]),
      );
    });
  });
  // Shrinking a long history is too slow.
  fc.assert(agrees, { seed: 20_231_114, numRuns: 250, endOnFailure: true });
  expect(kindsFired.size).toBe(6);
});
