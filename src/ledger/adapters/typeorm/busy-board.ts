import { Column, Entity, PrimaryColumn } from 'typeorm';
import type { Database } from '../../../platform/postgres/database.js';
import type { BusyAccount, BusyBoard } from '../../application/busy-accounts.js';

@Entity('busy_accounts')
export class BusyAccountsRow {
  @PrimaryColumn('integer') partition!: number;
  @Column('timestamptz') posted_at!: Date;
  @Column('json') accounts!: BusyAccount[];
}

export class TypeOrmBusyBoard implements BusyBoard {
  constructor(private readonly database: Database) {}

  async post(partition: number, accounts: readonly BusyAccount[]): Promise<void> {
    await this.database.transaction((runner) =>
      runner.query(
        `INSERT INTO busy_accounts (partition, posted_at, accounts) VALUES ($1, now(), $2)
         ON CONFLICT (partition) DO UPDATE SET posted_at = now(), accounts = $2`,
        [partition, JSON.stringify(accounts)],
      ),
    );
  }

  async recent(): Promise<Map<number, BusyAccount[]>> {
    const rows = await this.database.query<BusyAccountsRow>(
      "SELECT * FROM busy_accounts WHERE posted_at > now() - interval '10 seconds'",
    );
    return new Map(rows.map(({ partition, accounts }) => [partition, accounts]));
  }
}
