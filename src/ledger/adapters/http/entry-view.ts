import { ApiProperty } from '@nestjs/swagger';
import { DIGITS, SourceView, sourceView } from '../../../platform/http/source-view.js';
import type { RecordedEntry } from '../../application/ledger-queries.js';
import { EVENT_TYPES } from '../../domain/account-event.js';
import { outcomeOf } from '../../domain/entry.js';
import { DECLINE_REASONS } from '../../domain/funds.js';

export class EntryView {
  @ApiProperty() accountId!: string;
  @ApiProperty({ type: 'integer', nullable: true, description: 'Null if unnumbered.' }) sequence!:
    number | null;
  @ApiProperty({ enum: EVENT_TYPES }) type!: string;
  @ApiProperty({ ...DIGITS, nullable: true }) amountMinor!: string | null;
  @ApiProperty({ type: String, nullable: true }) currency!: string | null;
  @ApiProperty() force!: boolean;
  @ApiProperty({ type: String, nullable: true }) eventId!: string | null;
  @ApiProperty({ format: 'date-time' }) occurredAt!: string;
  @ApiProperty({ type: String, nullable: true }) reference!: string | null;
  @ApiProperty({ type: 'object', additionalProperties: true, nullable: true }) metadata?: never;
  @ApiProperty({ enum: ['posted', 'declined'] }) outcome!: string;
  @ApiProperty({ type: String, enum: [...DECLINE_REASONS, null], nullable: true }) reason!: string | null;
  @ApiProperty(DIGITS) balanceAfterMinor!: string;
  @ApiProperty({ format: 'date-time' }) recordedAt!: string;
  @ApiProperty() source!: SourceView;
}

/** JSON text, so that the metadata goes out exactly as it came in. */
export function entryJson(entry: RecordedEntry): string {
  const { accountId, sequence, type, amountMinor, currency, force, eventId, reference, metadata } =
    entry.event;
  const view: EntryView = {
    accountId,
    sequence,
    type,
    amountMinor: amountMinor?.toString() ?? null,
    currency,
    force,
    eventId,
    occurredAt: new Date(entry.event.occurredAtMs ?? entry.source.timestampMs).toISOString(),
    reference,
    outcome: outcomeOf(entry),
    reason: entry.reason,
    balanceAfterMinor: entry.balanceAfterMinor.toString(),
    recordedAt: entry.recordedAt.toISOString(),
    source: sourceView(entry.source),
  };
  return `${JSON.stringify(view).slice(0, -1)},"metadata":${metadata ?? 'null'}}`;
}
