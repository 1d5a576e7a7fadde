import type { BacktestReport, Change } from '../../risk/application/backtest.js';
import { type Hit, VERDICTS } from '../../risk/domain/evaluate.js';
import { counted } from '../publish/rows.js';
import { figure, table } from '../report.js';

export function describeBacktest(report: BacktestReport): string[] {
  const { rules, against, examples } = report;
  const tried = new Map(rules.hits.map((rule) => [rule.id, rule]));
  const present = new Map(against.hits.map((rule) => [rule.id, rule]));
  const ruleRows = [...new Set([...tried.keys(), ...present.keys()])].map((id) => {
    const [before, after] = [present.get(id), tried.get(id)];
    const action = after ? `${after.action}${after.shadow ? ' (shadow)' : ''}` : 'removed';
    return [id, action, ...[before, after].map((rule) => (rule ? figure(rule.hits) : '-'))];
  });
  const verdictRows = VERDICTS.map((verdict) => [
    verdict,
    ...[against, rules].map(({ decisions }) => figure(decisions[verdict])),
  ]);
  return [
    `Replayed ${counted(report.events, 'event')} of ${counted(report.users, 'user')} under rules ${rules.version}, against ${against.version}.`,
    `Left out: ${counted(report.invalid, 'invalid record')}, ${counted(report.duplicates, 'duplicate')}, ${counted(report.conflicts, 'conflict')}.`,
    ...report.faults.map(({ at, message }) => `  ${at}: ${message}`),
    '',
    ...table([['rule', 'action', 'hits before', 'hits after'], ...ruleRows]),
    '',
    ...table([['decision', 'before', 'after'], ...verdictRows]),
    '',
    `${counted(report.changed, 'decision')} would change.`,
    ...report.changes.map(({ from, to, count }) => `  ${from} to ${to}: ${figure(count)}`),
    ...(examples.length > 0 ? ['The earliest:', ...examples.map(describeChange)] : []),
  ];
}

function describeChange({ timestamp, userId, type, at, from, to, rulesBefore, rules }: Change): string {
  const because = (hits: readonly Hit[]): string => {
    const ids = hits.filter(({ shadow }) => !shadow).map(({ id }) => id);
    return ids.length > 0 ? ` (${ids.join(', ')})` : '';
  };
  return `  ${timestamp} ${userId} ${type}, ${at}: ${from}${because(rulesBefore)} to ${to}${because(rules)}`;
}
