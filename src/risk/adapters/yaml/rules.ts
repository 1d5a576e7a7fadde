import type { YamlValue } from '../../../platform/config/yaml-file.js';
import { COMPARISONS, type Condition, NUMBER } from '../../domain/condition.js';
import { asFieldValue } from '../../domain/risk-event.js';
import { ACTIONS, type Rule, type Window } from '../../domain/rule.js';

const WINDOW_KINDS = ['count', 'sum', 'distinct', 'precededBy', 'notPrecededBy'] as const;
const COMPARISON_NAMES = Object.keys(COMPARISONS) as (keyof typeof COMPARISONS)[];
const UNIT_MS = { s: 1_000, m: 60_000, h: 3_600_000, d: 86_400_000 };
const LONGEST_WINDOW_DAYS = 400;

type Lists = ReadonlyMap<string, readonly string[]>;

export function readRules(file: YamlValue): Rule[] {
  const { rules, lists } = file.fields(['rules'], ['lists']);
  const named: Lists = new Map(lists?.members().map((list) => [list.name, list.texts()]));
  const ids = new Set<string>();
  return rules.items().map((item) => {
    const rule = readRule(item, named);
    if (ids.has(rule.id)) item.reject(`repeats the id ${rule.id}`);
    ids.add(rule.id);
    return rule;
  });
}

function readRule(value: YamlValue, lists: Lists): Rule {
  const fields = value.fields(['id', 'action'], ['shadow', 'when', ...WINDOW_KINDS]);
  const when = fields.when ? readConditions(fields.when, lists) : [];
  const [window, second] = WINDOW_KINDS.flatMap((kind) => fields[kind] ?? []);
  second?.reject(`and ${String(window?.name)} cannot be in one rule`);
  if (!window && when.length === 0) value.reject('needs when or a window, or it would fire for every event');
  return {
    id: fields.id.matching(/^[\w.-]{1,64}$/, '1 to 64 letters, digits, dots, hyphens or underscores'),
    action: fields.action.choice(ACTIONS),
    shadow: fields.shadow?.choice(['true', 'false']) === 'true',
    when,
    window: window ? readWindow(window, when, lists) : null,
  };
}

function readWindow(value: YamlValue, when: readonly Condition[], lists: Lists): Window {
  const span = ({ where, within }: { where?: YamlValue; within: YamlValue }) => ({
    where: where ? readConditions(where, lists) : when,
    within: within.text(),
    withinMs: readDuration(within),
  });
  const whole = (number: YamlValue): string => number.matching(/^\d{1,30}$/, 'a whole number');
  const kind = value.name as (typeof WINDOW_KINDS)[number];
  switch (kind) {
    case 'count': {
      const fields = value.fields(['within', 'above'], ['where']);
      return { kind, ...span(fields), above: Number(whole(fields.above)) };
    }
    case 'distinct': {
      const fields = value.fields(['field', 'within', 'above'], ['where']);
      return { kind, ...span(fields), field: fields.field.text(), above: Number(whole(fields.above)) };
    }
    case 'sum': {
      const fields = value.fields(['within', 'aboveMinor'], ['where']);
      const limits = fields.aboveMinor
        .members()
        .map((limit) => [limit.name.toUpperCase(), BigInt(whole(limit))] as const);
      if (limits.length === 0)
        fields.aboveMinor.reject('needs a limit for each currency, as in { USD: 100000 }');
      return { kind, ...span(fields), aboveMinor: new Map(limits) };
    }
    default:
      return { kind, ...span(value.fields(['where', 'within'])) };
  }
}

function readDuration(value: YamlValue): number {
  const text = value.matching(/^[1-9]\d*[smhd]$/, 'a time such as 30s, 10m, 24h or 7d');
  const ms = parseInt(text) * UNIT_MS[text.at(-1) as keyof typeof UNIT_MS];
  return ms <= LONGEST_WINDOW_DAYS * UNIT_MS.d ? ms : value.reject(`must be at most ${LONGEST_WINDOW_DAYS}d`);
}

function readConditions(value: YamlValue, lists: Lists): Condition[] {
  return value.members().flatMap((member): Condition[] => {
    const field = member.name;
    const among = (test: 'in' | 'notIn', texts: readonly string[]): Condition => ({
      field,
      test,
      values: new Set(texts.map((text) => asFieldValue(field, text))),
    });
    if (!member.isMapping) return [among('in', member.texts())];

    member.fields([], ['not', 'inList', 'notInList', 'present', ...COMPARISON_NAMES]);
    const tests = member.members();
    if (tests.length === 0) member.reject('needs a test');
    return tests.map((test): Condition => {
      const comparison = COMPARISON_NAMES.find((name) => name === test.name);
      if (comparison) return { field, test: comparison, bound: test.matching(NUMBER, 'a number') };
      if (test.name === 'present')
        return { field, test: test.choice(['true', 'false']) === 'true' ? 'present' : 'absent' };
      if (test.name === 'not') return among('notIn', test.texts());
      const list = lists.get(test.text()) ?? test.reject(`names ${test.text()}, which is not under lists`);
      return among(test.name === 'inList' ? 'in' : 'notIn', list);
    });
  });
}
