import 'reflect-metadata';
import { accessSync, constants } from 'node:fs';
import { applyDecorators } from '@nestjs/common';
import { Transform, Type } from 'class-transformer';
import { IsBoolean, IsIn, IsOptional, Matches, ValidateBy } from 'class-validator';
import { knownCurrencies } from '../../kernel/currencies.js';
import { isIdentifier } from '../../kernel/json-fields.js';

export const ROLES = ['api', 'ledger', 'webhook-receiver', 'webhook-store', 'risk'] as const;
export type Role = (typeof ROLES)[number];

export const KEY_ROLES = ['metrics', 'read', 'write', 'admin'] as const;
export type KeyRole = (typeof KEY_ROLES)[number];

export interface ApiKey {
  readonly name: string;
  readonly role: KeyRole;
  readonly secret: string;
}

const MIN_SECRET_LENGTH = 24;
const LOG_LEVELS = ['debug', 'info', 'warn', 'error'];
const SASL_MECHANISMS = ['plain', 'scram-sha-256', 'scram-sha-512'] as const;

/** `faultOf` gives the words that follow the setting's name, or false. No message repeats a value: it may be secret. */
function Check(faultOf: (value: never) => string | false): PropertyDecorator {
  return ValidateBy({
    name: 'check',
    validator: {
      validate: (value: unknown) => value === undefined || faultOf(value as never) === false,
      defaultMessage: (check) => `$property ${String(faultOf(check?.value as never))}`,
    },
  });
}

const Parse = (parse: (text: string) => unknown): PropertyDecorator =>
  Transform(({ value }) => parse(value as string));
const list = (text: string): string[] => text.split(',').map((item) => item.trim());

const Integer = (min: number, max: number): PropertyDecorator =>
  applyDecorators(
    Type(() => Number),
    Check(
      (n: number) =>
        !(Number.isInteger(n) && n >= min && n <= max) && `must be a whole number from ${min} to ${max}`,
    ),
  );

const Flag = (): PropertyDecorator =>
  applyDecorators(
    Type(() => String),
    Parse((text) => ({ true: true, false: false })[text.toLowerCase()] ?? text),
    IsBoolean({ message: '$property must be true or false' }),
  );

const Topic = (): PropertyDecorator =>
  Check(
    (name: string) =>
      !/^[\w.-]{1,249}$/.test(name) && 'must be 1 to 249 letters, digits, dots, hyphens or underscores',
  );

const ReadableFile = (): PropertyDecorator =>
  Check((path: string) => {
    try {
      accessSync(path, constants.R_OK);
      return false;
    } catch {
      return 'must name a file that can be read';
    }
  });

/** Each property is the environment variable of its name, with its default. */
export class Settings {
  NODE_ENV?: string;
  @Matches(/^([\w.-]+|[\da-f]*:[\da-f:.]+)$/i, { message: '$property must be a host name or an IP address' })
  HOST = '127.0.0.1';
  @Integer(0, 65535) PORT = 3000;
  @IsIn(LOG_LEVELS) LOG_LEVEL = 'info';

  @Parse(list)
  @IsIn(ROLES, { each: true, message: `$property must be a comma-separated choice of ${ROLES.join(', ')}` })
  ROLES: readonly Role[] = ['api', 'ledger'];

  @Parse((text) => list(text).map(parseApiKey))
  @Check(faultInApiKeys)
  API_KEYS?: readonly ApiKey[];

  @Check(
    (url: string) => !(/^postgres(ql)?:\/\//.test(url) && URL.canParse(url)) && 'must be a postgres:// URL',
  )
  DATABASE_URL?: string;
  @Flag() MIGRATE_ON_BOOT = true;

  @Check(
    (text: string) =>
      !list(text).every((broker) => /^[\w.-]+:\d+$/.test(broker) && URL.canParse(`tcp://${broker}`)) &&
      'must be host:port, comma-separated',
  )
  KAFKA_BROKERS?: string;
  @Flag() KAFKA_TLS = false;
  @ReadableFile() KAFKA_TLS_CA_FILE?: string;
  @ReadableFile() KAFKA_TLS_CERT_FILE?: string;
  @ReadableFile() KAFKA_TLS_KEY_FILE?: string;
  @Parse((text) => text.toLowerCase())
  @IsOptional()
  @IsIn(SASL_MECHANISMS)
  KAFKA_SASL_MECHANISM?: (typeof SASL_MECHANISMS)[number];
  KAFKA_SASL_USERNAME?: string;
  KAFKA_SASL_PASSWORD?: string;
  @Integer(3_000, 300_000) KAFKA_SESSION_TIMEOUT_MS = 10_000;
  @Integer(1, 1024) KAFKA_MAX_INFLATED_MIB = 64;

  @Topic() ACCOUNT_EVENTS_TOPIC = 'bank.account-events';
  LEDGER_GROUP_ID = 'ledger';
  @Topic() ENTRIES_TOPIC?: string;

  @ReadableFile() WEBHOOK_SOURCES_FILE?: string;
  @Topic() WEBHOOK_DELIVERIES_TOPIC = 'webhook-deliveries';
  WEBHOOK_GROUP_ID = 'webhook-store';
  /** With its heading, the largest body must fit in one of Kafka's records. */
  @Integer(1, 900) WEBHOOK_MAX_BODY_KIB = 512;
  @Check(
    (url: string) =>
      !(/^rediss?:\/\//.test(url) && URL.canParse(url)) && 'must be a redis:// or rediss:// URL',
  )
  REDIS_URL?: string;
  @Integer(1, 30 * 86_400) REDIS_TTL_SECONDS = 86_400;

  @ReadableFile() RISK_RULES_FILE?: string;
  @Topic() RISK_EVENTS_TOPIC = 'risk_events';
  @Topic() RISK_DECISIONS_TOPIC = 'risk_decisions';
  RISK_GROUP_ID = 'risk-engine-group';
  @Integer(0, 600_000) RISK_GRACE_MS = 1_000;

  @Parse((text) => Object.fromEntries(list(text).map(parseCurrency)))
  @Check(faultInCurrencies)
  EXTRA_CURRENCIES: Readonly<Record<string, number>> = {};

  DATA_DIR = '.data';
  @Integer(1, 65535) LOCAL_KAFKA_PORT = 9092;
  @Integer(1, 65535) LOCAL_POSTGRES_PORT = 54329;
}

function parseApiKey(text: string): ApiKey {
  const [name = '', role, ...secret] = text.split(':');
  return { name, role: role as KeyRole, secret: secret.join(':') };
}

function faultInApiKeys(keys: readonly ApiKey[]): string | false {
  const faults = keys.flatMap(({ name, role, secret }, index) => {
    const key = `key ${index + 1}`;
    if (!isIdentifier(name) || !KEY_ROLES.includes(role))
      return `${key} must be name:role:secret, with the role ${KEY_ROLES.join(', ')}`;
    if (secret.length < MIN_SECRET_LENGTH || /[^!-~]/.test(secret)) {
      return `${key} needs a secret of ${MIN_SECRET_LENGTH} or more ASCII characters, with no spaces`;
    }
    return keys.findIndex((other) => other.secret === secret) < index ? `${key} repeats a secret` : [];
  });
  return faults.length > 0 && faults.join('; ');
}

function parseCurrency(text: string): [string, number] {
  const [, code = text, decimals] = /^([a-z\d_]{2,16}):(\d\d?)$/i.exec(text) ?? [];
  return [code.toUpperCase(), Number(decimals)];
}

function faultInCurrencies(extra: Readonly<Record<string, number>>): string | false {
  const iso4217 = knownCurrencies();
  const entries = Object.entries(extra);
  if (!entries.every(([, decimals]) => decimals <= 18))
    return 'must be CODE:decimals (0 to 18), as in USDC:6,POINTS:0';
  const redefined = entries.find(([code, decimals]) => (iso4217.get(code) ?? decimals) !== decimals);
  return redefined !== undefined && `must not change the decimals of ${redefined[0]}`;
}
