import { formatTime } from '../../kernel/time.js';
import { type EventType, occurredAtMsOf } from '../domain/account-event.js';
import { type DeclineReason, driftOf, type Entry, outcomeOf } from '../domain/entry.js';

/** An entry as other programs see it, over REST and on the entries topic; `metadata` comes after these. */
export interface PublicEntry {
  accountId: string;
  sequence: number | null;
  type: EventType;
  amountMinor: string | null;
  currency: string | null;
  holdId: string | null;
  final: boolean | null;
  reverses: number | null;
  reversesEventId: string | null;
  force: boolean;
  eventId: string | null;
  occurredAt: string;
  reference: string | null;
  outcome: 'posted' | 'declined';
  reason: DeclineReason | null;
  changeMinor: string;
  balanceAfterMinor: string;
  expectedBalanceMinor: string | null;
  driftMinor: string | null;
  recordedAt: string;
  source: { topic: string; partition: number; offset: string };
}

const MAY_NEED_ESCAPING = /[^ !#-[\]-~]/;

const text = (value: string | null): string =>
  value !== null && MAY_NEED_ESCAPING.test(value) ? JSON.stringify(value) : plain(value);
/** For values that need no escaping. */
const plain = (value: string | bigint | null): string => (value === null ? 'null' : `"${value}"`);

/** A PublicEntry as JSON text. The metadata goes out exactly as it came in, and no object is built on the way. */
export function entryJson(entry: Entry, recordedAt: string): string {
  const { event, source } = entry;
  return (
    `{"accountId":${text(event.accountId)},"sequence":${String(event.sequence)},"type":"${event.type}",` +
    `"amountMinor":${plain(event.amountMinor)},"currency":${plain(event.currency)},` +
    `"holdId":${text(event.holdId)},"final":${String(event.final)},"reverses":${String(event.reverses)},` +
    `"reversesEventId":${text(event.reversesEventId)},"force":${String(event.force)},` +
    `"eventId":${text(event.eventId)},"occurredAt":"${formatTime(occurredAtMsOf(entry))}",` +
    `"reference":${text(event.reference)},"outcome":"${outcomeOf(entry)}","reason":${plain(entry.reason)},` +
    `"changeMinor":"${entry.changeMinor}","balanceAfterMinor":"${entry.balanceAfterMinor}",` +
    `"expectedBalanceMinor":${plain(event.expectedBalanceMinor)},` +
    `"driftMinor":${plain(driftOf(event, entry.balanceAfterMinor))},"recordedAt":"${recordedAt}",` +
    `"source":{"topic":"${source.topic}","partition":${source.partition},"offset":"${source.offset}"},` +
    `"metadata":${event.metadata ?? 'null'}}`
  );
}
