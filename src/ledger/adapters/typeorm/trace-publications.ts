import type { EntityManager } from 'typeorm';
import { findQuarantineReasons } from '../../../platform/quarantine/quarantine.js';
import type { Claim, Publication, RecordedEntry, Trace } from '../../application/ledger-queries.js';
import type { EventIdKey, SequenceRange } from '../../application/ledger-store.js';
import type { Arrival } from '../../domain/account-event.js';
import { arrivalOf, entryOf } from './event-rows.js';
import { findEntryRows, findParkedRows } from './find-events.js';

export async function tracePublications(
  manager: EntityManager,
  publications: readonly Publication[],
): Promise<Trace[]> {
  const events = publications.map(({ event }) => event);
  // Parked events become entries and never the reverse, so in this order none slips between the two queries.
  const parked = (await findParkedRows(manager, ...keysOf(events))).map(arrivalOf);
  const entries = await findClaimedEntries(manager, events);
  const reasons = await findQuarantineReasons(
    manager,
    publications.map(({ record }) => record),
  );

  const findParked = byClaim(
    parked.sort((a, b) => Number(b.event.sequence) - Number(a.event.sequence)),
    () => true,
  );
  return publications.map(({ event }, index) => ({
    quarantineReason: reasons[index] ?? null,
    entry: entries[index] ?? null,
    parked: findParked(event),
  }));
}

export async function findClaimedEntries(
  manager: EntityManager,
  claims: readonly Claim[],
): Promise<(RecordedEntry | null)[]> {
  const entries = (await findEntryRows(manager, ...keysOf(claims))).map(entryOf);
  return claims.map(byClaim(entries, ({ reason }) => reason !== 'duplicate_event_id'));
}

function keysOf(claims: readonly Claim[]): [SequenceRange[], EventIdKey[]] {
  return [
    claims.flatMap(({ accountId, sequence }) =>
      sequence === null ? [] : { accountId, first: sequence, last: sequence },
    ),
    claims.filter(({ sequence }) => sequence === null) as EventIdKey[],
  ];
}

/** Finds what holds an event's number or, if it is unnumbered, its id. Of several, the last counts. */
function byClaim<T extends Arrival>(
  found: readonly T[],
  ownsEventId: (item: T) => boolean,
): (claim: Claim) => T | null {
  const claim = (accountId: string, key: number | string | null): string => JSON.stringify([accountId, key]);
  const holders = new Map<string, T>();
  for (const item of found) {
    const { accountId, sequence, eventId } = item.event;
    holders.set(claim(accountId, sequence), item);
    if (ownsEventId(item)) holders.set(claim(accountId, eventId), item);
  }
  return ({ accountId, sequence, eventId }) => holders.get(claim(accountId, sequence ?? eventId)) ?? null;
}
