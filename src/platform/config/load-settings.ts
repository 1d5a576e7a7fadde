import { existsSync, readFileSync } from 'node:fs';
import { parseEnv } from 'node:util';
import { plainToInstance } from 'class-transformer';
import { validateSync } from 'class-validator';
import { UserError } from '../../kernel/user-error.js';
import { Settings } from './settings.js';

export type Environment = Readonly<Record<string, string | undefined>>;

/** The process's variables, over those of `.env` in the working directory. */
export function environment(): Environment {
  return { ...(existsSync('.env') ? parseEnv(readFileSync('.env', 'utf8')) : {}), ...process.env };
}

/** Throws one error with every fault, including those that `faultsForCommand` finds. Empty means unset. */
export function loadSettings(
  variables: Environment = environment(),
  faultsForCommand: (settings: Settings) => string[] = () => [],
): Settings {
  const given = Object.keys(new Settings()).flatMap((name) =>
    variables[name] ? [[name, variables[name]]] : [],
  );
  const settings = plainToInstance(Settings, Object.fromEntries(given) as object);
  const faults = [
    ...validateSync(settings).flatMap(({ constraints }) => Object.values(constraints ?? {})),
    ...kafkaSecurityFaults(settings),
    ...sharedTopicFaults(settings),
    ...faultsForCommand(settings),
  ];
  if (faults.length > 0)
    throw new UserError(`The settings are not valid:\n${faults.map((f) => `  - ${f}`).join('\n')}`);
  return settings;
}

export function withSettings<Changes extends Partial<Settings>>(
  settings: Settings,
  changes: Changes,
): Settings & Changes {
  return Object.assign(new Settings(), settings, changes);
}

export function needsDatabase({ ROLES }: Settings): boolean {
  return ROLES.some((role) => role !== 'webhook-receiver');
}

export function faultsForServing(settings: Settings): string[] {
  const { DATABASE_URL, KAFKA_BROKERS, NODE_ENV, API_KEYS, ROLES, WEBHOOK_SOURCES_FILE } = settings;
  if ((DATABASE_URL ?? KAFKA_BROKERS) === undefined && NODE_ENV !== 'production') return [];
  const servers = needsDatabase(settings) ? { DATABASE_URL, KAFKA_BROKERS } : { KAFKA_BROKERS };
  const why =
    NODE_ENV === 'production'
      ? 'when NODE_ENV=production'
      : 'too; set both servers, or neither for the local stack';
  const faults = Object.entries(servers).flatMap(([name, value]) =>
    value ? [] : `${name} is required ${why}`,
  );
  if (API_KEYS === undefined && ROLES.includes('api'))
    faults.push('API_KEYS is required, except on the local stack');
  if (WEBHOOK_SOURCES_FILE === undefined && ROLES.some((role) => role.startsWith('webhook-')))
    faults.push('WEBHOOK_SOURCES_FILE is required for the webhook roles');
  return faults;
}

/** One stream's records would be read as another's. */
function sharedTopicFaults(settings: Settings): string[] {
  const topics = Object.entries(settings).filter(([name, topic]) => name.endsWith('_TOPIC') && topic);
  return topics.flatMap(([name, topic]) => {
    const [first] = topics.find(([, other]) => other === topic) ?? [];
    return first === name ? [] : `${name} must differ from ${String(first)}`;
  });
}

/** A half-made security setting would otherwise be ignored, and the connection made without it. */
function kafkaSecurityFaults(settings: Settings): string[] {
  const needs: [keyof Settings, keyof Settings][] = [
    ['KAFKA_TLS_CA_FILE', 'KAFKA_TLS'],
    ['KAFKA_TLS_CERT_FILE', 'KAFKA_TLS'],
    ['KAFKA_TLS_CERT_FILE', 'KAFKA_TLS_KEY_FILE'],
    ['KAFKA_TLS_KEY_FILE', 'KAFKA_TLS_CERT_FILE'],
    ['KAFKA_SASL_MECHANISM', 'KAFKA_SASL_USERNAME'],
    ['KAFKA_SASL_MECHANISM', 'KAFKA_SASL_PASSWORD'],
    ['KAFKA_SASL_USERNAME', 'KAFKA_SASL_MECHANISM'],
  ];
  return needs
    .filter(([given, needed]) => settings[given] && !settings[needed])
    .map(([given, needed]) => `${given} needs ${needed}${needed === 'KAFKA_TLS' ? '=true' : ''}`);
}
