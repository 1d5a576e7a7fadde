import type { Source } from '../../../kernel/records.js';
import type { Subscription } from '../../../platform/kafka/subscription.js';
import { Positions } from '../../../platform/kafka/positions.js';
import { coalesce } from '../../../platform/coalesce.js';
import { largeCount } from '../../../platform/large-count.js';
import type { Database } from '../../../platform/postgres/database.js';
import { timestampOf } from '../../../platform/postgres/timestamp.js';
import type {
  AccountSummary,
  HoldSummary,
  LedgerQueries,
  RecordedEntry,
} from '../../application/ledger-queries.js';
import type { Place } from '../../domain/entry.js';
import { stateOf } from './account-rows.js';
import { arrivalOf, entryOf } from './event-rows.js';
import { openHoldOf } from './hold-rows.js';
import { probableCauses } from './probable-causes.js';
import type { AccountRow, EntryRow, OpenHoldRow, ParkedRow } from './rows.js';
import { findClaimedEntries, tracePublications } from './trace-publications.js';

const HAS_GAP = 'gap_since IS NOT NULL AND NOT draining';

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
    return this.summaries(
      `${HAS_GAP} AND account_id > $2 ORDER BY account_id LIMIT $3`,
      afterId ?? '',
      limit,
    );
  }

  readonly countGaps = largeCount(async () => {
    const [row] = await this.database.query<{ count: string; min: Date | null }>(
      `SELECT count(*), min(gap_since) FROM accounts WHERE ${HAS_GAP}`,
    );
    return { count: Number(row?.count), oldestSince: row?.min ?? null };
  });

  readonly probableCauses: LedgerQueries['probableCauses'] = (gaps) =>
    probableCauses(this.database, this.subscription.topic, gaps);

  readonly parked: LedgerQueries['parked'] = async (accountId, afterSequence, limit) => {
    const rows = await this.database.query<ParkedRow>(
      `SELECT * FROM parked_events
       WHERE account_id = $1 AND sequence > (SELECT greatest(sequence, $2) FROM accounts WHERE account_id = $1)
       ORDER BY sequence LIMIT $3`,
      [accountId, afterSequence, limit],
    );
    return rows.map(arrivalOf);
  };

  async entries(
    accountId: string,
    after: Place | null,
    limit: number,
    newestFirst: boolean,
  ): Promise<RecordedEntry[]> {
    const [beyond, direction] = newestFirst ? ['<', 'DESC'] : ['>', 'ASC'];
    const rows = await this.database.query<EntryRow>(
      `SELECT * FROM processed_events WHERE account_id = $1 AND (sequence, ordinal) ${beyond} ($2, $3)
       ORDER BY sequence ${direction}, ordinal ${direction} LIMIT $4`,
      [accountId, after?.sequence ?? (newestFirst ? 2 ** 53 : -1), after?.ordinal ?? 0, limit],
    );
    return rows.map(entryOf);
  }

  readonly entryFor: LedgerQueries['entryFor'] = coalesce((claims) =>
    this.database.read((manager) => findClaimedEntries(manager, claims)),
  );

  readonly drift: LedgerQueries['drift'] = async (accountId, after, limit) => {
    const rows = await this.database.query<EntryRow>(
      `SELECT * FROM processed_events
       WHERE drift_changed AND ($1::text IS NULL OR account_id = $1) AND (account_id, sequence, ordinal) > ($2, $3, $4)
       ORDER BY account_id, sequence, ordinal LIMIT $5`,
      [accountId, after?.accountId ?? accountId ?? '', after?.sequence ?? -1, after?.ordinal ?? 0, limit],
    );
    return rows.map(entryOf);
  };

  holdsOf(accountId: string, afterId: string | null, limit: number): Promise<HoldSummary[]> {
    return this.holds(
      'account_id = $1 AND hold_id > $2 ORDER BY hold_id LIMIT $3',
      accountId,
      afterId ?? '',
      limit,
    );
  }

  readonly holdsBefore: LedgerQueries['holdsBefore'] = (beforeMs, after, limit) =>
    this.holds(
      `occurred_at < $1 AND (occurred_at, account_id, hold_id) > ($2, $3, $4)
       ORDER BY occurred_at, account_id, hold_id LIMIT $5`,
      ...[beforeMs, after?.occurredAtMs ?? -Infinity].map(timestampOf),
      ...[after?.accountId ?? '', after?.holdId ?? '', limit],
    );

  private async holds(which: string, ...parameters: unknown[]): Promise<HoldSummary[]> {
    const rows = await this.database.query<OpenHoldRow & { currency: string }>(
      `SELECT *, (SELECT currency FROM accounts WHERE account_id = open_holds.account_id)
       FROM open_holds WHERE ${which}`,
      parameters,
    );
    return rows.map((row) => ({ ...openHoldOf(row), currency: row.currency }));
  }

  private async summaries(which: string, ...parameters: unknown[]): Promise<AccountSummary[]> {
    const rows = await this.database.query<AccountRow & { quarantined_events: number }>(
      `SELECT *, (
         SELECT count(*)::integer FROM quarantined_records
         WHERE subject_id = account_id AND source_topic = $1 AND resolution IS NULL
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
