import { isUtf8 } from 'node:buffer';
import { ApiProperty } from '@nestjs/swagger';
import { openAtField } from '../../../kernel/raw-json.js';
import { type Claim, EntryView, type LedgerQueries, recordedEntryJson } from '../../../ledger/index.js';
import { DIGITS } from '../../../platform/http/source-view.js';
import type { StoredDelivery } from '../../application/delivery-queries.js';
import { STATUSES } from '../../domain/delivery.js';

const TEXT = { type: String, nullable: true };

export class DeliveryView {
  @ApiProperty(DIGITS) id!: string;
  @ApiProperty() source!: string;
  @ApiProperty() key!: string;
  @ApiProperty({ enum: STATUSES }) status!: string;
  @ApiProperty({ ...TEXT, description: 'Why it failed, or is flagged.' }) cause!: string | null;
  @ApiProperty({ type: [String] }) correlationIds!: readonly string[];
  @ApiProperty({ format: 'date-time' }) receivedAt!: string;
  @ApiProperty({ format: 'date-time' }) storedAt!: string;
  @ApiProperty({ ...TEXT, description: 'The API key that last had it replayed.' }) replayedBy!: string | null;
  @ApiProperty({ ...TEXT, description: 'Null unless it is UTF-8.' }) body!: string | null;
  @ApiProperty() bodyBase64!: string;
  @ApiProperty({
    type: 'array',
    items: { type: 'object' },
    description: 'The account events that it mapped to.',
  })
  events!: unknown;
  @ApiProperty({ type: [EntryView], description: "The ledger's entries for those events, so far." })
  entries!: unknown;
}

/** JSON text, so that the numbers in metadata stay exact. */
export async function deliveryJson(delivery: StoredDelivery, ledger: LedgerQueries): Promise<string> {
  const { id, source, key, status, cause, correlationIds, events } = delivery;
  const body = Buffer.from(delivery.body);
  const fields: Omit<DeliveryView, 'events' | 'entries'> = {
    ...{ id, source, key, status, cause, correlationIds },
    receivedAt: new Date(delivery.receivedAtMs).toISOString(),
    storedAt: delivery.storedAt.toISOString(),
    replayedBy: delivery.replayedBy ?? null,
    body: isUtf8(body) ? body.toString() : null,
    bodyBase64: body.toString('base64'),
  };
  const found = await Promise.all(claimsIn(events).map((claim) => ledger.entryFor(claim)));
  const entries = new Set(found.flatMap((entry) => (entry ? recordedEntryJson(entry) : [])));
  return `${openAtField(JSON.stringify(fields), 'events')}${events},"entries":[${[...entries].join()}]}`;
}

function claimsIn(events: string): Claim[] {
  return (JSON.parse(events) as { accountId: string; sequence: string; eventId?: string }[]).map(
    ({ accountId, sequence, eventId = null }) => ({
      accountId,
      sequence: sequence === 'none' ? null : Number(sequence),
      eventId,
    }),
  );
}
