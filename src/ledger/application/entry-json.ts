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

/** JSON text, so that the metadata goes out exactly as it came in. */
export function entryJson(entry: Entry, recordedAt: string): string {
  const { event, source } = entry;
  const fields: PublicEntry = {
    accountId: event.accountId,
    sequence: event.sequence,
    type: event.type,
    amountMinor: event.amountMinor?.toString() ?? null,
    currency: event.currency,
    holdId: event.holdId,
    final: event.final,
    reverses: event.reverses,
    reversesEventId: event.reversesEventId,
    force: event.force,
    eventId: event.eventId,
    occurredAt: new Date(occurredAtMsOf(entry)).toISOString(),
    reference: event.reference,
    outcome: outcomeOf(entry),
    reason: entry.reason,
    changeMinor: entry.changeMinor.toString(),
    balanceAfterMinor: entry.balanceAfterMinor.toString(),
    expectedBalanceMinor: event.expectedBalanceMinor?.toString() ?? null,
    driftMinor: driftOf(event, entry.balanceAfterMinor)?.toString() ?? null,
    recordedAt,
    source: { topic: source.topic, partition: source.partition, offset: source.offset.toString() },
  };
  return `${JSON.stringify(fields).slice(0, -1)},"metadata":${event.metadata ?? 'null'}}`;
}
