import type { QueryRunner } from 'typeorm';
import { batchTransaction } from '../../../platform/batch-transaction.js';
import type { OutboxChannel } from '../../../platform/outbox/outbox-channel.js';
import { arrayOf } from '../../../platform/postgres/binary-rows.js';
import { type Database, serverErrorOf } from '../../../platform/postgres/database.js';
import { findInQuarantine, resolveQuarantined } from '../../../platform/quarantine/resolutions.js';
import type { LedgerStore, LedgerTransaction } from '../../application/ledger-store.js';
import type { AccountState } from '../../domain/account.js';
import { STATE_COLUMNS, stateOf } from './account-rows.js';
import { announceEntries } from './announce-entries.js';
import { arrivalOf, entryOf } from './event-rows.js';
import { countParked, filterReversed, findEntryRows, findParkedRows } from './find-events.js';
import { findHolds } from './hold-rows.js';
import { filterRepaired, findDismissals, recordRepair, unpark } from './repair-rows.js';
import type { AccountRow } from './rows.js';
import { saveAccounts } from './save-accounts.js';

const MAX_ATTEMPTS = 10;
const DRAINS_PER_TRANSACTION = 1_000;
/** After a reused eventId, ids are looked up until this many entries have passed without another. */
const WARY_ENTRIES = 200_000;
const UNIQUE_VIOLATION = '23505';
const DEADLOCK = '40P01';

export class TypeOrmLedgerStore implements LedgerStore {
  private waryEntriesLeft = 0;

  constructor(
    private readonly database: Database,
    private readonly announcements: OutboxChannel | null,
  ) {}

  async transaction<T>(work: (transaction: LedgerTransaction) => Promise<T>): Promise<T> {
    let metReusedEventId = false;
    for (let attempt = 1; ; attempt++) {
      const optimistic = !metReusedEventId && this.waryEntriesLeft <= 0;
      try {
        const result = await this.database.transaction((runner) => work(this.on(runner, optimistic)));
        this.announcements?.wake();
        return result;
      } catch (error) {
        const { code, constraint } = serverErrorOf(error) ?? {};
        const violated = code === UNIQUE_VIOLATION ? constraint : undefined;
        if (optimistic && violated === 'processed_events_event_id') metReusedEventId = true;
        else if ((violated !== 'accounts_pkey' && code !== DEADLOCK) || attempt >= MAX_ATTEMPTS) throw error;
      }
    }
  }

  private on(runner: QueryRunner, optimistic: boolean): LedgerTransaction {
    const { manager } = runner;
    const lock = async (which: string, parameter: unknown): Promise<AccountState[]> => {
      const rows = await manager.query<AccountRow[]>(
        `SELECT ${STATE_COLUMNS.join()} FROM accounts ${which}`,
        [parameter],
      );
      return rows.map(stateOf);
    };
    return {
      detectsReusedEventIds: optimistic,
      ...batchTransaction(runner),
      // One order for every transaction, so that none can deadlock with another.
      lockAccounts: (accountIds) =>
        lock(
          'WHERE account_id = ANY($1::text[]) ORDER BY account_id FOR UPDATE',
          arrayOf('text', accountIds, (id) => id),
        ),
      lockDrainingAccounts: () =>
        lock('WHERE draining LIMIT $1 FOR UPDATE SKIP LOCKED', DRAINS_PER_TRANSACTION),
      findParked: async (ranges, eventIds) =>
        (await findParkedRows(manager, ranges, eventIds)).map(arrivalOf),
      findEntered: async (ranges, eventIds) => (await findEntryRows(manager, ranges, eventIds)).map(entryOf),
      countParked: (ranges) => countParked(manager, ranges),
      filterReversed: (entries) => filterReversed(manager, entries),
      findHolds: (keys) => findHolds(manager, keys),
      filterRepaired: (ids) => filterRepaired(manager, ids),
      recordRepair: (repair) => recordRepair(manager, repair),
      findDismissals: (batch) => findDismissals(manager, batch),
      unpark: (accountId, sequence) => unpark(manager, accountId, sequence),
      findInQuarantine: (key) => findInQuarantine(manager, key),
      resolveQuarantined: (key, resolution) => resolveQuarantined(manager, key, resolution),
      save: async (changes) => {
        await saveAccounts(runner, changes);
        if (this.announcements) await announceEntries(runner, this.announcements, changes);
        if (optimistic) return;
        for (const { newEntries } of changes) {
          for (const { reason } of newEntries) {
            this.waryEntriesLeft = reason === 'duplicate_event_id' ? WARY_ENTRIES : this.waryEntriesLeft - 1;
          }
        }
      },
    };
  }
}
