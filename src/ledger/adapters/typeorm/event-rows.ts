import type { BinaryRows } from '../../../platform/postgres/binary-rows.js';
import type { CopyTarget } from '../../../platform/postgres/copy.js';
import type { RecordedEntry } from '../../application/ledger-queries.js';
import { type AccountEvent, type Arrival, occurredAtMsOf } from '../../domain/account-event.js';
import type { Entry } from '../../domain/entry.js';
import type { ArrivalRow, EntryRow } from './rows.js';

/* Entries and parked events, to and from their rows. */

const ARRIVAL_COLUMNS = [
  ...['account_id', 'type', 'amount_minor', 'currency', 'force', 'event_id', 'reference', 'metadata'],
  ...['hold_id', 'final', 'reverses', 'reverses_event_id', 'expected_balance_minor'],
  ...['occurred_at', 'occurred_at_sent', 'source_topic', 'source_partition', 'source_offset'],
];

function writeArrival(out: BinaryRows, arrival: Arrival): void {
  const { event, source } = arrival;
  out.text(event.accountId);
  out.text(event.type);
  out.bigint(event.amountMinor);
  out.text(event.currency);
  out.boolean(event.force);
  out.text(event.eventId);
  out.text(event.reference);
  out.text(event.metadata);
  out.text(event.holdId);
  out.boolean(event.final);
  out.count(event.reverses);
  out.text(event.reversesEventId);
  out.bigint(event.expectedBalanceMinor);
  out.timestamp(occurredAtMsOf(arrival));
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
    out.count(arrival.event.sequence);
  },
};

export const entryTarget: CopyTarget<Entry> = {
  table: 'processed_events',
  columns: [
    ...ARRIVAL_COLUMNS,
    ...['sequence', 'ordinal', 'reason', 'change_minor', 'balance_after_minor'],
    ...['drift_changed', 'reversed_sequence', 'reversed_ordinal'],
  ],
  write(out, entry) {
    writeArrival(out, entry);
    out.count(entry.sequence);
    out.count(entry.ordinal);
    out.text(entry.reason);
    out.bigint(entry.changeMinor);
    out.bigint(entry.balanceAfterMinor);
    out.boolean(entry.driftChanged || null);
    out.count(entry.reversed?.sequence ?? null);
    out.count(entry.reversed?.ordinal ?? null);
  },
};

function eventOf(row: ArrivalRow & Partial<EntryRow>): AccountEvent {
  return {
    accountId: row.account_id,
    sequence: (row.ordinal ?? '0') === '0' || row.type === 'open' ? Number(row.sequence) : null,
    type: row.type,
    amountMinor: row.amount_minor === null ? null : BigInt(row.amount_minor),
    currency: row.currency,
    holdId: row.hold_id,
    final: row.final,
    reverses: row.reverses === null ? null : Number(row.reverses),
    reversesEventId: row.reverses_event_id,
    force: row.force,
    expectedBalanceMinor: row.expected_balance_minor === null ? null : BigInt(row.expected_balance_minor),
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
  const { event, source } = arrivalOf(row);
  return {
    event,
    source,
    sequence: Number(row.sequence),
    ordinal: Number(row.ordinal),
    reason: row.reason,
    changeMinor: BigInt(row.change_minor),
    balanceAfterMinor: BigInt(row.balance_after_minor),
    driftChanged: row.drift_changed ?? false,
    reversed:
      row.reversed_sequence === null
        ? null
        : { sequence: Number(row.reversed_sequence), ordinal: Number(row.reversed_ordinal) },
    recordedAt: row.recorded_at,
  };
}
