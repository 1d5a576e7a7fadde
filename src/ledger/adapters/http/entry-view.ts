import { ApiProperty } from '@nestjs/swagger';
import { DIGITS, SourceView } from '../../../platform/http/source-view.js';
import { entryJson, type PublicEntry } from '../../application/entry-json.js';
import type { RecordedEntry } from '../../application/ledger-queries.js';
import { EVENT_TYPES, type EventType } from '../../domain/account-event.js';
import { DECLINE_REASONS, type DeclineReason } from '../../domain/entry.js';

const TEXT = { type: String, nullable: true };

export class EntryView implements PublicEntry {
  @ApiProperty() accountId!: string;
  @ApiProperty({ type: 'integer', nullable: true, description: 'Null if unnumbered.' }) sequence!:
    number | null;
  @ApiProperty({ type: String, enum: EVENT_TYPES }) type!: EventType;
  @ApiProperty({ ...DIGITS, nullable: true }) amountMinor!: string | null;
  @ApiProperty(TEXT) currency!: string | null;
  @ApiProperty(TEXT) holdId!: string | null;
  @ApiProperty({ type: Boolean, nullable: true }) final!: boolean | null;
  @ApiProperty({ type: 'integer', nullable: true }) reverses!: number | null;
  @ApiProperty(TEXT) reversesEventId!: string | null;
  @ApiProperty() force!: boolean;
  @ApiProperty(TEXT) eventId!: string | null;
  @ApiProperty({ format: 'date-time' }) occurredAt!: string;
  @ApiProperty(TEXT) reference!: string | null;
  @ApiProperty({ type: 'object', additionalProperties: true, nullable: true }) metadata?: never;
  @ApiProperty({ enum: ['posted', 'declined'] }) outcome!: 'posted' | 'declined';
  @ApiProperty({ ...TEXT, enum: [...DECLINE_REASONS, null] }) reason!: DeclineReason | null;
  @ApiProperty({ ...DIGITS, description: 'What the entry added to the balance.' }) changeMinor!: string;
  @ApiProperty(DIGITS) balanceAfterMinor!: string;
  @ApiProperty({ ...DIGITS, nullable: true }) expectedBalanceMinor!: string | null;
  @ApiProperty({ ...DIGITS, nullable: true, description: 'Our balance minus the expected one.' })
  driftMinor!: string | null;
  @ApiProperty({ format: 'date-time' }) recordedAt!: string;
  @ApiProperty() source!: SourceView;
}

export function recordedEntryJson(entry: RecordedEntry): string {
  return entryJson(entry, entry.recordedAt.toISOString());
}
