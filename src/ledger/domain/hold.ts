import { type Arrival, occurredAtMsOf } from './account-event.js';

export interface OpenHold {
  readonly accountId: string;
  readonly holdId: string;
  readonly amountMinor: bigint;
  readonly remainingMinor: bigint;
  readonly occurredAtMs: number;
}

/** Of a closed hold, all that matters is that its id is used. */
export type Hold = OpenHold | 'closed';

export function heldBy(hold: Hold | undefined): bigint {
  return typeof hold === 'object' ? hold.remainingMinor : 0n;
}

/** What a posted hold, capture or release leaves of the hold that it names. */
export function holdAfter(hold: Hold | undefined, arrival: Arrival): Hold | undefined {
  const { accountId, holdId, type, final } = arrival.event;
  const amountMinor = arrival.event.amountMinor ?? 0n;
  if (type === 'hold') {
    const occurredAtMs = occurredAtMsOf(arrival);
    return { accountId, holdId: holdId as string, amountMinor, remainingMinor: amountMinor, occurredAtMs };
  }
  // Only a forced capture comes this far without an open hold.
  if (typeof hold !== 'object') return hold;
  if (final !== false) return 'closed';
  const remainingMinor = hold.remainingMinor - amountMinor;
  return { ...hold, remainingMinor: remainingMinor > 0n ? remainingMinor : 0n };
}
