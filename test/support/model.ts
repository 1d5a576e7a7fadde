/*
 * The rules, written a second time and as plainly as possible, sharing no code with the product.
 * Events are as they are sent: `amountMinor` a number or digits, `sequence` a number or 'none'.
 */

export interface ModelEntry {
  sequence: number | null;
  eventId: string | null;
  reason: string | null;
  balanceAfterMinor: string;
}

/** One account, given each of its events once and in order. */
export class ModelAccount {
  private balance = 0n;
  private currency: string | undefined;
  private readonly eventIds = new Set<string>();

  apply(event: any): ModelEntry {
    const reason = this.decide(event);
    if (event.eventId) this.eventIds.add(event.eventId);
    return {
      sequence: event.sequence === 'none' ? null : event.sequence,
      eventId: event.eventId ?? null,
      reason,
      balanceAfterMinor: String(this.balance),
    };
  }

  private decide(event: any) {
    if (this.eventIds.has(event.eventId)) return 'duplicate_event_id';
    if (event.type === 'skip') return null;
    if (this.currency && this.currency !== event.currency) return 'currency_mismatch';
    const after = this.balance + (event.type === 'credit' ? 1n : -1n) * BigInt(event.amountMinor);
    if (event.type === 'debit' && after < 0n && !event.force) return 'insufficient_funds';
    if (BigInt.asIntN(64, after) !== after) return 'balance_overflow';
    this.balance = after;
    this.currency = event.currency;
    return null;
  }
}

export function foldInOrder(events: any[]): ModelEntry[] {
  const account = new ModelAccount();
  return events.map((event) => account.apply(event));
}
