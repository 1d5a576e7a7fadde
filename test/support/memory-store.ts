import type { Rejection } from '../../src/kernel/records.js';
import type {
  EventIdKey,
  LedgerStore,
  LedgerTransaction,
  SequenceRange,
} from '../../src/ledger/application/ledger-store.js';
import type { Arrival } from '../../src/ledger/domain/account-event.js';
import type { AccountState } from '../../src/ledger/domain/account.js';
import { type Entry, placeKey } from '../../src/ledger/domain/entry.js';
import type { OpenHold } from '../../src/ledger/domain/hold.js';

/** The store's port in memory. It knows no repairs, and returns only what was asked for, so a use case that asks too little fails. */
export class MemoryStore implements LedgerStore {
  readonly accounts = new Map<string, AccountState>();
  readonly entries: Entry[] = [];
  readonly rejections: Rejection[] = [];
  parked: Arrival[] = [];
  openHolds: OpenHold[] = [];
  nextOffset = 0n;

  transaction<T>(work: (transaction: LedgerTransaction) => Promise<T>) {
    return work({
      detectsReusedEventIds: false,
      movePositions: async (spans) => spans.forEach(({ reached }) => (this.nextOffset = reached.nextOffset)),
      findQuarantined: async ({ records }) =>
        new Set(
          records.filter(({ offset }) => this.rejections.some(({ record }) => record.offset === offset)),
        ),
      quarantine: async (rejections) => void this.rejections.push(...rejections),
      lockAccounts: async (ids) => ids.flatMap((id) => this.accounts.get(id) ?? []),
      lockDrainingAccounts: async () => [...this.accounts.values()].filter(({ draining }) => draining),
      findParked: async (ranges, ids) => find(this.parked, ranges, ids),
      findEntered: async (ranges, ids) => find(this.entries, ranges, ids),
      countParked: async (ranges) =>
        ranges.map((range) => ({ accountId: range.accountId, count: find(this.parked, [range], []).length })),
      filterReversed: async (targets) =>
        targets.filter((target) =>
          this.entries.some(
            ({ event, reversed }) =>
              event.accountId === target.event.accountId &&
              reversed &&
              placeKey(reversed) === placeKey(target),
          ),
        ),
      findHolds: async (keys) =>
        keys.flatMap(({ accountId, holdId }) => {
          const isNamed = (other: any) => other.accountId === accountId && other.holdId === holdId;
          const wasPlaced = this.entries.some(
            ({ event, reason }) => isNamed(event) && event.type === 'hold' && !reason,
          );
          return wasPlaced ? { accountId, holdId, hold: this.openHolds.find(isNamed) ?? 'closed' } : [];
        }),
      findDismissals: async () => [],
      save: async (changes) => {
        for (const { state, newEntries, newlyParked, endedHolds, newHolds } of changes) {
          this.openHolds = [...this.openHolds.filter((hold) => !endedHolds.includes(hold)), ...newHolds];
          this.accounts.set(state.accountId, state);
          this.entries.push(...newEntries);
          this.parked = [...this.parked, ...newlyParked]
            .filter(
              ({ event }) =>
                event.accountId !== state.accountId ||
                event.sequence! > state.sequence ||
                (event.eventId !== null && event.sequence! <= (state.openedSequence ?? 0)),
            )
            .sort((a, b) => a.event.sequence! - b.event.sequence!);
        }
      },
    } as LedgerTransaction);
  }
}

function find<T extends Arrival>(
  rows: T[],
  ranges: readonly SequenceRange[],
  ids: readonly EventIdKey[],
): T[] {
  return [
    ...ranges.flatMap(({ accountId, first, last }) =>
      rows.filter(
        ({ event }) =>
          event.accountId === accountId && (event.sequence ?? -1) >= first && event.sequence! <= last,
      ),
    ),
    ...ids.flatMap(
      ({ accountId, eventId }) =>
        rows.find(({ event }) => event.accountId === accountId && event.eventId === eventId) ?? [],
    ),
  ];
}
