import { hash } from 'node:crypto';
import { fileURLToPath } from 'node:url';
import { RuleSet } from '../../domain/rule.js';
import { YamlValue } from '../../../platform/config/yaml-file.js';
import { readRules } from './rules.js';

const SHIPPED_RULES = fileURLToPath(new URL('../../shipped-rules.yaml', import.meta.url));

/** The version is a digest of what the rules mean, so a comment or a change of layout keeps it. */
export function readRulesFile(path = SHIPPED_RULES): RuleSet {
  const rules = readRules(YamlValue.read(path));
  const meaning = JSON.stringify(rules, (_, value: unknown) =>
    value instanceof Set || value instanceof Map
      ? [...value]
      : typeof value === 'bigint'
        ? value.toString()
        : value,
  );
  return new RuleSet(hash('sha256', meaning).slice(0, 12), rules);
}
