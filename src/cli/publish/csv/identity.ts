import { parseTime } from '../../../kernel/time.js';
import { digestOf, Tally } from '../tally.js';
import type { Draft } from './row-reader.js';

const MADE_ID = /^row:[\da-f]{32}:\d+$/;

export function isMadeId(eventId: string): boolean {
  return MADE_ID.test(eventId);
}

/**
 * Ids for rows that have none: what the row says, and how many equal rows the file has had. Neither depends on
 * the line or on how the file was saved, so exports that overlap agree.
 * Ledgers hold these ids for ever. A change to the recipe would make a file that was imported before post again.
 */
export class Identities {
  count = 0;
  private readonly seen = new Tally();

  constructor(private readonly scope = '') {}

  next(row: Draft): string {
    const digest = digestOf(
      JSON.stringify([
        this.scope,
        row.accountId,
        row.type,
        row.amountMinor,
        row.currency,
        parseTime(row.occurredAt),
        row.reference?.normalize('NFC').replace(/\s+/g, ' '),
        row.holdId,
        row.reverses,
        row.reversesEventId,
      ]),
    );
    this.count++;
    return `row:${digest.slice(0, 32)}:${this.seen.add(digest)}`;
  }
}
