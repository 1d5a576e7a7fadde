import type { BinaryRows } from '../../../platform/postgres/binary-rows.js';
import type { CopyTarget } from '../../../platform/postgres/copy.js';
import type { RecordedEntry } from '../../application/ledger-queries.js';
import type { AccountEvent, Arrival } from '../../domain/account-event.js';
import type { Entry } from '../../domain/entry.js';
import type { ArrivalRow, EntryRow } from './rows.js';

/* Entries and parked events, to and from their rows. */

const ARRIVAL_COLUMNS = [
  ...['account_id', 'type', 'amount_minor', 'currency', 'force', 'event_id', 'reference', 'metadata'],
  ...['occurred_at', 'occurred_at_sent', 'source_topic', 'source_partition', 'source_offset'],
];

function writeArrival(out: BinaryRows, { event, source }: Arrival): void {
  out.text(event.accountId);
  out.text(event.type);
  out.bigint(event.amountMinor);
  out.text(event.currency);
  out.boolean(event.force);
  out.text(event.eventId);
  out.text(event.reference);
  out.text(event.metadata);
  out.timestamp(event.occurredAtMs ?? source.timestampMs);
  out.boolean(event.occurredAtMs !== null);
  out.text(source.topic);
  out.integer(source.partition);
  out.bigint(source.offset);
}

export const parkedTarget: CopyTarget<Arrival> = {
  table: 'parked_events',
  columns: [...ARRIVAL_COLUMNS, 'sequence'],
  write(out, arrival) {
    writeArrival(out, arrival);
    out.count(arrival.event.sequence as number);
  },
};

export const entryTarget: CopyTarget<Entry> = {
  table: 'processed_events',
  columns: [...ARRIVAL_COLUMNS, 'sequence', 'ordinal', 'reason', 'balance_after_minor'],
  write(out, entry) {
    writeArrival(out, entry);
    out.count(entry.sequence);
    out.count(entry.ordinal);
    out.text(entry.reason);
    out.bigint(entry.balanceAfterMinor);
  },
};

export function eventOf(row: ArrivalRow & Partial<EntryRow>): AccountEvent {
  return {
    accountId: row.account_id,
    sequence: (row.ordinal ?? '0') === '0' ? Number(row.sequence) : null,
    type: row.type,
    amountMinor: row.amount_minor === null ? null : BigInt(row.amount_minor),
    currency: row.currency,
    force: row.force,
    eventId: row.event_id,
    occurredAtMs: row.occurred_at_sent ? row.occurred_at.getTime() : null,
    reference: row.reference,
    metadata: row.metadata,
  };
}

export function arrivalOf(row: ArrivalRow): Arrival {
  return {
    event: eventOf(row),
    source: {
      topic: row.source_topic,
      partition: row.source_partition,
      offset: BigInt(row.source_offset),
      timestampMs: row.occurred_at.getTime(),
    },
  };
}

export function entryOf(row: EntryRow): RecordedEntry {
  return {
    ...arrivalOf(row),
    sequence: Number(row.sequence),
    ordinal: Number(row.ordinal),
    reason: row.reason,
    balanceAfterMinor: BigInt(row.balance_after_minor),
    recordedAt: row.recorded_at,
  };
}
