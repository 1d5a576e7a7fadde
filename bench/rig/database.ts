import pg from 'pg';
import type { StoredLedger } from '../workload/fold.js';

/** A database for one run, with one kept connection for watching it. */
export class Database implements AsyncDisposable {
  private constructor(
    private readonly server: pg.Client,
    private readonly name: string,
    readonly url: string,
    private readonly client: pg.Client,
  ) {}

  static async create(server: pg.Client, serverUrl: string, name: string): Promise<Database> {
    await server.query(`CREATE DATABASE ${name}`);
    const url = Object.assign(new URL(serverUrl), { pathname: `/${name}` }).href;
    return new Database(server, name, url, await connect(url));
  }

  async query<Row extends object>(text: string, values?: unknown[]): Promise<Row[]> {
    return (await this.client.query<Row>(text, values)).rows;
  }

  async countEntries(): Promise<number> {
    const [row] = await this.query<{ count: string }>('SELECT count(*) FROM processed_events');
    return Number(row?.count);
  }

  /** The product's tables and the textbook's have these names in common. */
  async ledger(): Promise<StoredLedger> {
    await this.query('BEGIN ISOLATION LEVEL REPEATABLE READ');
    const rows = await this.query<{ account_id: string; balance_minor: string; sequence: string }>(
      'SELECT account_id, balance_minor, sequence FROM accounts',
    );
    const entries = await this.countEntries();
    await this.query('COMMIT');
    const accounts = new Map(
      rows.map((row) => [
        row.account_id,
        { balanceMinor: Number(row.balance_minor), sequence: Number(row.sequence) },
      ]),
    );
    return { accounts, entries };
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.client.end();
    await this.server.query(`DROP DATABASE ${this.name} WITH (FORCE)`);
  }
}

export async function connect(url: string): Promise<pg.Client> {
  // A lost connection fails the next query, which is where it is reported.
  const client = new pg.Client(url).on('error', () => undefined);
  await client.connect();
  return client;
}
