import type { EntityManager } from 'typeorm';
import { findQuarantineReasons } from '../../../platform/quarantine/quarantine.js';
import type { Publication, Trace } from '../../application/ledger-queries.js';
import type { EventIdKey, SequenceRange } from '../../application/ledger-store.js';
import type { AccountEvent, Arrival } from '../../domain/account-event.js';
import { arrivalOf, entryOf } from './event-rows.js';
import { findEntryRows, findParkedRows } from './find-events.js';

export async function tracePublications(
  manager: EntityManager,
  publications: readonly Publication[],
): Promise<Trace[]> {
  const ranges: SequenceRange[] = [];
  const eventIds: EventIdKey[] = [];
  for (const { event } of publications) {
    const { accountId, sequence } = event;
    if (sequence === null) eventIds.push(event as EventIdKey);
    else ranges.push({ accountId, first: sequence, last: sequence });
  }
  // Parked events become entries and never the reverse, so in this order none slips between the two queries.
  const parked = (await findParkedRows(manager, ranges, eventIds)).map(arrivalOf);
  const entries = (await findEntryRows(manager, ranges, eventIds)).map(entryOf);
  const reasons = await findQuarantineReasons(
    manager,
    publications.map(({ record }) => record),
  );

  const findParked = byClaim(
    parked.sort((a, b) => Number(b.event.sequence) - Number(a.event.sequence)),
    () => true,
  );
  const findEntry = byClaim(entries, ({ reason }) => reason !== 'duplicate_event_id');
  return publications.map(({ event }, index) => ({
    quarantineReason: reasons[index] ?? null,
    entry: findEntry(event),
    parked: findParked(event),
  }));
}

/** Finds what holds an event's number or, if it is unnumbered, its id. Of several, the last counts. */
function byClaim<T extends Arrival>(
  found: readonly T[],
  ownsEventId: (item: T) => boolean,
): (event: AccountEvent) => T | null {
  const claim = (accountId: string, key: number | string | null): string => JSON.stringify([accountId, key]);
  const holders = new Map<string, T>();
  for (const item of found) {
    const { accountId, sequence, eventId } = item.event;
    holders.set(claim(accountId, sequence), item);
    if (ownsEventId(item)) holders.set(claim(accountId, eventId), item);
  }
  return ({ accountId, sequence, eventId }) => holders.get(claim(accountId, sequence ?? eventId)) ?? null;
}
