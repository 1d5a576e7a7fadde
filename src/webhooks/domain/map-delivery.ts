import { type Currencies, formatMajor, parseMajor } from '../../kernel/currencies.js';
import { JsonNode } from '../../kernel/json-node.js';
import { withRawField } from '../../kernel/raw-json.js';
import { formatTime } from '../../kernel/time.js';
import { type Delivery, isKey, type Status } from './delivery.js';
import type { Condition, EventField, Mapping, Rule } from './source.js';
import { MissingValue, nodeAt, type Scope, type Template, textAt } from './template.js';

const MAX_EVENTS = 1_000;
/** Each event can repeat a long text of the body, and a whole batch's events are in memory at once. */
const MAX_EVENTS_LENGTH = 2 * 2 ** 20;
/** These decide no money, so a delivery may lack them. */
const DISPENSABLE: readonly EventField[] = ['occurredAt', 'reference', 'expectedBalanceMinor'];

export interface MappedEvent {
  readonly accountId: string;
  readonly json: string;
}

/** What a delivery came to. Its events are all there, or none is. */
export interface Reading {
  readonly status: Status;
  readonly cause: string | null;
  readonly correlationIds: readonly string[];
  readonly events: readonly MappedEvent[];
}

/** The ledger's own rules for an event. */
export interface EventRules {
  readonly currencies: Currencies;
  faultIn(json: string): string | null;
}

type Texts = Partial<Record<EventField, string>>;

class Unmappable extends Error {}

/** Never throws for what a delivery holds. */
export function mapDelivery(delivery: Delivery, mapping: Mapping | undefined, ledger: EventRules): Reading {
  const failed = (cause: string, correlationIds: string[] = []): Reading => ({
    status: 'failed',
    cause,
    correlationIds,
    events: [],
  });
  if (!mapping) return failed(`the sources file has no source ${delivery.source}`);
  const root = JsonNode.parse(delivery.body);
  const scope = { root: typeof root === 'string' ? undefined : root, headers: delivery.headers };
  const ids = mapping.correlationId?.fillEach(scope) ?? [];
  const correlationIds = [...new Set(ids.filter((id) => typeof id === 'string').filter(isKey))];
  if (typeof root === 'string') return failed(`the body ${root}`, correlationIds);

  const events: MappedEvent[] = [];
  let length = 0;
  for (const [index, rule] of mapping.rules.entries()) {
    try {
      for (const match of matchesOf(rule, scope)) {
        if (events.length === MAX_EVENTS) throw new Unmappable(`there are more than ${MAX_EVENTS} events`);
        const texts = textsOf(rule, match);
        // With no eventId the time is part of what makes two deliveries one event, and must be the sender's.
        if (texts.eventId !== undefined) texts.occurredAt ??= formatTime(delivery.receivedAtMs);
        const event = eventFrom(texts, metadataOf(rule, match), mapping.decimals, ledger);
        length += event.json.length;
        if (length > MAX_EVENTS_LENGTH) throw new Unmappable('the events come to more than 2 MiB');
        events.push(event);
      }
    } catch (error) {
      if (!(error instanceof Unmappable)) throw error;
      return failed(`rule ${index + 1}: ${error.message}`, correlationIds);
    }
  }
  return { status: events.length > 0 ? 'mapped' : 'stored', cause: null, correlationIds, events };
}

function matchesOf({ list, when }: Rule, scope: Scope): Scope[] {
  const holds = (conditions: readonly Condition[], within: Scope): boolean =>
    conditions.every(({ pointer, anyOf }) => {
      const text = textAt(pointer, within);
      return text === null
        ? anyOf.includes('null') && !(nodeAt(pointer, within)?.value instanceof Object)
        : anyOf.includes(text);
    });
  const onWhole = when.filter(({ pointer }) => !pointer.list);
  if (!holds(onWhole, scope)) return [];
  if (!list) return [scope];

  const items = scope.root?.at(list)?.items;
  // The delivery is of the kind that the rule is for, so passing over it would lose money in silence.
  if (!items && onWhole.length > 0) throw new Unmappable(`the body has no list at /${list.join('/')}`);
  return (items ?? []).map((item) => ({ ...scope, item })).filter((within) => holds(when, within));
}

function textsOf(rule: Rule, scope: Scope): Texts {
  const texts: Texts = {};
  for (const [field, template] of rule.fields) {
    const text = template.fill(scope);
    if (typeof text === 'string') texts[field] = text;
    else if (!DISPENSABLE.includes(field))
      throw new Unmappable(`${field} needs a text or a number at ${text.written}`);
  }
  return texts;
}

function eventFrom(
  texts: Texts,
  metadata: string | undefined,
  decimals: Mapping['decimals'],
  ledger: EventRules,
): MappedEvent {
  const { amount, sequence = 'none', force = 'true', final, ...fields } = texts;
  const currency = fields.currency?.toUpperCase() ?? '';
  const ourDecimals = ledger.currencies.get(currency);
  const theirDecimals = decimals.get(currency);
  const toMinor = (field: string, major: string): string => {
    if (ourDecimals === undefined)
      throw new Unmappable('currency must be an ISO 4217 code or one of EXTRA_CURRENCIES');
    const minor = major.length < 64 ? parseMajor(major, ourDecimals) : undefined;
    if (minor !== undefined) return minor.toString();
    throw new Unmappable(`${field} must come to a plain decimal with at most ${ourDecimals} places`);
  };
  for (const field of ['amountMinor', 'expectedBalanceMinor'] as const) {
    const theirs = fields[field];
    if (theirDecimals !== undefined && theirs !== undefined && /^-?0*\d{1,30}$/.test(theirs))
      fields[field] = toMinor(field, formatMajor(BigInt(theirs), theirDecimals));
  }
  if (amount !== undefined) fields.amountMinor = toMinor('amount', amount);

  const plain = JSON.stringify({ ...fields, sequence, force: flagOf(force), final: flagOf(final) });
  const json = metadata === undefined ? plain : withRawField(plain, 'metadata', metadata);
  const fault = ledger.faultIn(json);
  if (fault !== null) throw new Unmappable(fault);
  return { accountId: fields.accountId as string, json };
}

function flagOf(text: string | undefined): unknown {
  return text === 'true' || text === 'false' ? text === 'true' : text;
}

function metadataOf({ metadata }: Rule, scope: Scope): string | undefined {
  if (metadata === null) return undefined;
  if ('path' in metadata) return nodeAt(metadata, scope)?.source;
  const member = ([name, template]: [string, Template]): [string, string][] => {
    const text = template.fill(scope);
    return text instanceof MissingValue ? [] : [[name, text]];
  };
  return JSON.stringify(Object.fromEntries([...metadata].flatMap(member)));
}

const SAMPLES: Texts = { type: 'skip', currency: 'USD', force: 'true', final: 'true' };

/** Tries a rule with sound values in its placeholders, so that a misspelt type or a missing field shows at boot. */
export function faultInRule(rule: Rule, ledger: EventRules): string | null {
  const sample = ([field, { constant }]: [EventField, Template]): [EventField, string] => [
    field,
    constant ?? SAMPLES[field] ?? '1',
  ];
  try {
    eventFrom(Object.fromEntries([...rule.fields].map(sample)), undefined, new Map(), ledger);
    return null;
  } catch (error) {
    if (error instanceof Unmappable) return error.message;
    throw error;
  }
}
