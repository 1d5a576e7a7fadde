import { IsNull, Not } from 'typeorm';
import type { Source } from '../../../kernel/records.js';
import type { Subscription } from '../../../platform/kafka/subscription.js';
import { Positions } from '../../../platform/kafka/positions.js';
import { coalesce } from '../../../platform/postgres/coalesce.js';
import type { Database } from '../../../platform/postgres/database.js';
import type { AccountSummary, LedgerQueries, RecordedEntry } from '../../application/ledger-queries.js';
import type { Place } from '../../domain/entry.js';
import { stateOf } from './account-rows.js';
import { entryOf } from './event-rows.js';
import { findEntryRows } from './find-events.js';
import { AccountRow, EntryRow } from './rows.js';
import { tracePublications } from './trace-publications.js';

export class TypeOrmLedgerQueries implements LedgerQueries {
  constructor(
    private readonly database: Database,
    private readonly subscription: Subscription,
  ) {}

  readonly account = coalesce((accountIds: readonly string[]) => this.accountsWithIds(accountIds));

  readonly hasRead = coalesce(async (sources: readonly Source[]) => {
    const positions = await new Positions(this.database).all(
      this.subscription.groupId,
      this.subscription.topic,
    );
    return sources.map(({ partition, offset }) => offset < (positions.get(partition)?.nextOffset ?? 0n));
  });

  readonly trace: LedgerQueries['trace'] = coalesce((publications) =>
    this.database.read((manager) => tracePublications(manager, publications)),
  );

  async accountsWithIds(accountIds: readonly string[]): Promise<(AccountSummary | null)[]> {
    const found = await this.summaries('account_id = ANY($2)', accountIds);
    const byId = new Map(found.map((account) => [account.accountId, account]));
    return accountIds.map((accountId) => byId.get(accountId) ?? null);
  }

  accounts(afterId: string | null, limit: number): Promise<AccountSummary[]> {
    return this.summaries('account_id > $2 ORDER BY account_id LIMIT $3', afterId ?? '', limit);
  }

  gaps(afterId: string | null, limit: number): Promise<AccountSummary[]> {
    const hasGap = 'gap_since IS NOT NULL AND NOT draining';
    return this.summaries(`${hasGap} AND account_id > $2 ORDER BY account_id LIMIT $3`, afterId ?? '', limit);
  }

  countGaps(): Promise<number> {
    return this.database.read((manager) =>
      manager.countBy(AccountRow, { gap_since: Not(IsNull()), draining: false }),
    );
  }

  async entries(accountId: string, after: Place | null, limit: number): Promise<RecordedEntry[]> {
    const rows = await this.database.read((manager) =>
      manager
        .createQueryBuilder(EntryRow, 'entry')
        .where('account_id = :accountId AND (sequence, ordinal) > (:sequence, :ordinal)', {
          accountId,
          ...(after ?? { sequence: 0, ordinal: -1 }),
        })
        .orderBy({ sequence: 'ASC', ordinal: 'ASC' })
        .limit(limit)
        .getMany(),
    );
    return rows.map(entryOf);
  }

  async entriesOwning(accountId: string, eventId: string): Promise<RecordedEntry[]> {
    const rows = await this.database.read((manager) => findEntryRows(manager, [], [{ accountId, eventId }]));
    return rows.map(entryOf);
  }

  private async summaries(which: string, ...parameters: unknown[]): Promise<AccountSummary[]> {
    const rows = await this.database.query<AccountRow & { quarantined_events: number }>(
      `SELECT *, (
         SELECT count(*)::integer FROM quarantined_records WHERE subject_id = account_id AND source_topic = $1
       ) AS quarantined_events
       FROM accounts WHERE ${which}`,
      [this.subscription.topic, ...parameters],
    );
    return rows.map((row) => ({
      ...stateOf(row),
      quarantinedEvents: row.quarantined_events,
      gapSince: row.gap_since,
    }));
  }
}
