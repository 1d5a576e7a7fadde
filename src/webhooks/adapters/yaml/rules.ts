import type { YamlValue } from '../../../platform/config/yaml-file.js';
import { type EventRules, faultInRule } from '../../domain/map-delivery.js';
import { isForgeable, type Scheme } from '../../domain/signing.js';
import { type Condition, EVENT_FIELDS, type EventField, type Rule } from '../../domain/source.js';
import { parsePointer, type Pointer, Template } from '../../domain/template.js';

/** Nothing is decided by these, so they may come from fields that are not signed. */
const DESCRIPTIVE: readonly string[] = ['reference', 'occurredAt'];

export function readTemplate(value: YamlValue): Template {
  const template = Template.parse(value.text());
  if (typeof template === 'string') return value.reject(template);
  listOf(template.pointers, value);
  return template;
}

export function readRule(value: YamlValue, scheme: Scheme, ledger: EventRules): Rule {
  const { when, metadata, ...mapped } = value.fields(
    ['type', 'accountId'],
    ['when', ...EVENT_FIELDS, 'metadata'],
  );
  const pointers: Pointer[] = [];
  const use = (at: YamlValue, used: readonly Pointer[], isDecisive: boolean): void => {
    const forgeable = isDecisive && used.find(({ written }) => isForgeable(scheme, written));
    if (forgeable) at.reject(`rests on ${forgeable.written}, which ${scheme} does not sign`);
    pointers.push(...used);
  };
  const template = (field: YamlValue, isDecisive: boolean): Template => {
    const read = readTemplate(field);
    if (read.headers.length > 0) field.reject('cannot come from a header, which is not signed');
    use(field, read.pointers, isDecisive);
    return read;
  };
  const condition = (member: YamlValue): Condition => {
    const pointer = parsePointer(member.name) ?? member.reject('must be a JSON Pointer, such as /type');
    use(member, [pointer], true);
    return { pointer, anyOf: member.texts() };
  };
  const readMetadata = (field: YamlValue): Rule['metadata'] => {
    if (field.isMapping)
      return new Map(field.members().map((member) => [member.name, template(member, false)]));
    const pointer = parsePointer(/^\{(.*)\}$/.exec(field.text())?.[1] ?? '');
    if (!pointer) return field.reject('must be a mapping, or one pointer such as "{/data/metadata}"');
    use(field, [pointer], false);
    return pointer;
  };

  if (mapped.amount && mapped.amountMinor) mapped.amount.reject('and amountMinor cannot both be given');
  const parts = {
    when: (when?.members() ?? []).map(condition),
    fields: new Map(
      Object.values(mapped).map((field) => [
        field.name as EventField,
        template(field, !DESCRIPTIVE.includes(field.name)),
      ]),
    ),
    metadata: metadata ? readMetadata(metadata) : null,
  };
  const rule = { ...parts, list: listOf(pointers, value) };
  const identity = mapped.eventId ?? mapped.sequence;
  const identifiers = (['eventId', 'sequence'] as const).flatMap(
    (field) => rule.fields.get(field)?.pointers ?? [],
  );
  if (identifiers.length === 0)
    (identity ?? value).reject(
      'needs an eventId that is taken from the delivery, so that each payment posts once',
    );
  if (
    rule.list &&
    !identifiers.some(({ list }) => list) &&
    !rule.fields.get('accountId')?.pointers.some(({ list }) => list)
  )
    identity?.reject('must have a pointer with *, or all items would be one event');
  const fault = faultInRule(rule, ledger);
  return fault === null ? rule : value.reject(`can never give a valid event: ${fault}`);
}

function listOf(pointers: readonly Pointer[], value: YamlValue): Pointer['list'] {
  const lists = pointers.flatMap(({ list }) => (list ? [list] : []));
  if (new Set(lists.map((list) => JSON.stringify(list))).size > 1)
    value.reject('has a * in two different lists');
  return lists[0] ?? null;
}
