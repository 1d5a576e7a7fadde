import pg from 'pg';
import type { SentEvent } from '../workload/account-script.js';
import { type Source, sourceAt } from '../workload/receipts.js';

/** The columns that must hold an event as it was sent, and what each should be. */
const EVENT_COLUMNS: Record<string, (event: SentEvent) => unknown> = {
  type: (event) => event.type,
  event_id: (event) => event.eventId ?? null,
  amount_minor: (event) => event.amountMinor?.toString() ?? null,
  currency: (event) => event.currency ?? null,
  force: (event) => event.force ?? false,
  reference: (event) => event.reference ?? null,
  hold_id: (event) => event.holdId ?? null,
  final: (event) => (event.type === 'capture' ? (event.final ?? true) : null),
  reverses: (event) => event.reverses?.toString() ?? null,
  reverses_event_id: (event) => event.reversesEventId ?? null,
  expected_balance_minor: (event) => event.expectedBalanceMinor?.toString() ?? null,
};
const EVENT_CHECKS = Object.entries(EVENT_COLUMNS);
const ARRIVAL = `account_id, sequence::int, source_partition, source_offset::int, ${Object.keys(EVENT_COLUMNS).join()}`;
const inMilliseconds = (column: string) => `floor(1000 * extract(epoch FROM ${column}))::float8`;
const ENTRY = `${ARRIVAL}, ordinal::int, reason, balance_after_minor, change_minor, drift_changed, source_topic,
  ${inMilliseconds('occurred_at')} AS occurred_ms, ${inMilliseconds('recorded_at')} AS recorded_ms`;
const ACCOUNT = `account_id, currency, balance_minor AS "balanceMinor", overdraft_minor AS "overdraftMinor",
  held_minor AS "heldMinor", drift_minor AS "driftMinor", frozen, sequence::int, ordinal::int,
  opened_sequence::int AS "openedAt", entry_count::int AS entries, parked_events::int AS parked, draining`;
const HOLD =
  'account_id, hold_id AS "holdId", amount_minor AS "amountMinor", remaining_minor AS "remainingMinor"';

export interface ArrivalRow extends Record<string, unknown> {
  account_id: string;
  sequence: number;
  type: string;
  event_id: string | null;
  source_partition: number;
  source_offset: number;
}

export interface EntryRow extends ArrivalRow {
  ordinal: number;
  reason: string | null;
  balance_after_minor: string;
  change_minor: string;
  drift_changed: boolean | null;
  expected_balance_minor: string | null;
}

export interface StoredAccount {
  row?: Record<string, unknown>;
  entries: EntryRow[];
  parked: ArrivalRow[];
  openHolds: object[];
}

export interface QuarantinedRow {
  source_partition: number;
  source_offset: number;
  reason: string;
  value: Buffer | null;
}

export const holds = (row: ArrivalRow, event: SentEvent) =>
  EVENT_CHECKS.every(([column, expected]) => row[column] === expected(event));

export const sourceOfRow = (row: ArrivalRow | QuarantinedRow): Source =>
  sourceAt(row.source_partition, row.source_offset);

/** The ledger's tables as of one moment, read with none of the product's code. */
export class StoredLedger {
  private constructor(private readonly client: pg.Client) {}

  static async read<T>(databaseUrl: string, work: (stored: StoredLedger) => Promise<T>) {
    const client = new pg.Client(databaseUrl).on('error', () => undefined);
    await client.connect();
    try {
      // A table that has grown since its last ANALYZE would be scanned whole for every few accounts.
      await client.query('BEGIN ISOLATION LEVEL REPEATABLE READ; SET LOCAL enable_seqscan = off');
      return await work(new StoredLedger(client));
    } finally {
      await client.end();
    }
  }

  async accounts(accountIds: string[]): Promise<Map<string, StoredAccount>> {
    const accounts = new Map(
      accountIds.map((id): [string, StoredAccount] => [id, { entries: [], parked: [], openHolds: [] }]),
    );
    const select = (columns: string, table: string, order: string) =>
      this.rows(`SELECT ${columns} FROM ${table} AS t WHERE account_id = ANY($1) ORDER BY ${order}`, [
        accountIds,
      ]);

    for (const { account_id, ...row } of await select(ACCOUNT, 'accounts', 'account_id')) {
      accounts.get(account_id)!.row = row;
    }
    for (const row of await select(ENTRY, 'processed_events', 'account_id, t.sequence, t.ordinal')) {
      accounts.get(row.account_id)!.entries.push(row);
    }
    for (const row of await select(ARRIVAL, 'parked_events', 'account_id, t.sequence')) {
      accounts.get(row.account_id)!.parked.push(row);
    }
    for (const { account_id, ...row } of await select(
      HOLD,
      'open_holds',
      'account_id, hold_id COLLATE "C"',
    )) {
      accounts.get(account_id)!.openHolds.push(row);
    }
    return accounts;
  }

  quarantined(): Promise<QuarantinedRow[]> {
    return this.rows('SELECT source_partition, source_offset::int, reason, value FROM quarantined_records');
  }

  async accountsOtherThan(accountIds: string[]): Promise<string[]> {
    const rows = await this.rows(
      `SELECT account_id FROM accounts UNION SELECT DISTINCT account_id FROM processed_events
       UNION SELECT account_id FROM parked_events UNION SELECT account_id FROM open_holds
       EXCEPT SELECT unnest($1::text[])`,
      [accountIds],
    );
    return rows.map((row) => row.account_id);
  }

  private async rows(text: string, values?: unknown[]): Promise<any[]> {
    return (await this.client.query(text, values)).rows;
  }
}
