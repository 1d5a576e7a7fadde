import { YamlValue } from '../../../platform/config/yaml-file.js';
import { SOURCE_NAME } from '../../domain/delivery.js';
import { ALGORITHMS, ENCODINGS, PROVIDER_DECIMALS, SCHEMES, type Signing } from '../../domain/signing.js';
import type { EventRules } from '../../domain/map-delivery.js';
import type { Mapping } from '../../domain/source.js';
import type { Template } from '../../domain/template.js';
import { readRule, readTemplate } from './rules.js';

const SIGNING_OPTIONS = ['header', 'prefix', 'algorithm', 'encoding'] as const;
const SECRET_HEADERS = /authorization|cookie|token|secret|signature|api-?key/;
/** Messages quote the name, so one of Adyen's hexadecimal keys must not pass for one. */
const VARIABLE_NAME = /^(?![A-F\d]{32,}$)[A-Z_][A-Z\d_]*$/;
const ASAAS_HEADER = 'asaas-access-token';

export interface SourceDefinition extends Mapping {
  readonly signing: Signing;
  readonly key: Template | null;
  readonly secretsEnv: string;
  /** Stops the boot, with the line that names the variable. */
  rejectSecrets(message: string): never;
}

export function readSourcesFile(path: string, ledger: EventRules): Map<string, SourceDefinition> {
  const { sources } = YamlValue.read(path).fields(['sources']);
  return new Map(sources.members().map((source) => [source.name, readSource(source, ledger)]));
}

function readSource(source: YamlValue, ledger: EventRules): SourceDefinition {
  if (!SOURCE_NAME.test(source.name))
    source.reject('must be a name of 1 to 64 letters, digits, hyphens or underscores');
  const fields = source.fields(
    ['scheme', 'secretsEnv'],
    [...SIGNING_OPTIONS, 'key', 'correlationId', 'decimals', 'events'],
  );
  const signing = readSigning(source, fields);
  const storedTemplate = (value: YamlValue | undefined): Template | null => {
    if (!value) return null;
    const template = readTemplate(value);
    if (template.constant !== null) value.reject('must take something from the delivery, as "{/id}" does');
    const secret = template.headers.find(
      (name) => SECRET_HEADERS.test(name) || ('header' in signing && name === signing.header),
    );
    return secret ? value.reject(`would store the header ${secret}, which may be secret`) : template;
  };
  const decimals = (fields.decimals?.members() ?? []).map(
    (code) =>
      [code.name.toUpperCase(), Number(code.matching(/^(1[0-8]|\d)$/, 'a number from 0 to 18'))] as const,
  );
  return {
    signing,
    secretsEnv: fields.secretsEnv.matching(
      VARIABLE_NAME,
      'the name of a variable in capitals, never the secret itself',
    ),
    rejectSecrets: (message) => fields.secretsEnv.reject(message),
    key: storedTemplate(fields.key),
    correlationId: storedTemplate(fields.correlationId),
    decimals: new Map([...Object.entries(PROVIDER_DECIMALS[signing.scheme] ?? {}), ...decimals]),
    rules: (fields.events?.items() ?? []).map((rule) => readRule(rule, signing.scheme, ledger)),
  };
}

function readSigning(
  source: YamlValue,
  fields: { scheme: YamlValue } & Partial<Record<(typeof SIGNING_OPTIONS)[number], YamlValue>>,
): Signing {
  const scheme = fields.scheme.choice(SCHEMES);
  const options: readonly string[] =
    scheme === 'hmac' ? SIGNING_OPTIONS : scheme === 'token' ? ['header'] : [];
  for (const option of SIGNING_OPTIONS) {
    if (!options.includes(option)) fields[option]?.reject(`is not an option of the scheme ${scheme}`);
  }
  const header = fields.header?.matching(/^[\w-]+$/, "a header's name").toLowerCase();
  if (scheme === 'token') return { scheme, header: header ?? ASAAS_HEADER };
  if (scheme !== 'hmac') return { scheme };
  return {
    scheme,
    header: header ?? source.reject('needs header, the one that carries the signature'),
    prefix: fields.prefix?.text() ?? '',
    algorithm: fields.algorithm?.choice(ALGORITHMS) ?? 'sha256',
    encoding: fields.encoding?.choice(ENCODINGS) ?? 'hex',
  };
}
