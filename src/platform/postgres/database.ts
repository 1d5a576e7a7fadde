import pg from 'pg';
import {
  DataSource,
  type EntityManager,
  type MigrationInterface,
  QueryFailedError,
  type QueryRunner,
} from 'typeorm';
import { UnavailableError } from '../../kernel/unavailable-error.js';
import { messageOf } from '../../kernel/user-error.js';
import type { Logger } from '../observability/logger.js';
import { BLOCKING_LIMIT_MS, endFrozenWriters, WRITER_NAME } from './frozen-writers.js';
import { transactionPreamble } from './transaction-preamble.js';

const CONNECT_TIMEOUT_MS = 2_000;
const READ_TIMEOUT_MS = 4_000;
const TRANSACTION_TIMEOUT_MS = 60_000;
/** BEGIN waits for no lock. Silence means that the connection died while it lay in the pool. */
const BEGIN_TIMEOUT_MS = 4_000;
/** A snapshot keeps PostgreSQL from clearing dead rows for as long as it lasts. */
const DOWNLOAD_TIMEOUT_MS = 30 * 60_000;
const CONNECTIONS_PER_POOL = 8;
const DOWNLOAD_CONNECTIONS = 4;
/** SQLSTATEs of a lost connection, a lack of resources, a shutdown, and the missing table of a restore. */
const UNAVAILABLE = /^(08|53|57|42P01)/;

/** The tables of one part of the service. */
export interface Schema {
  readonly entities: (new () => object)[];
  readonly migrations: (new () => MigrationInterface)[];
}

/** PostgreSQL, with a deadline on everything. Reads, downloads and writes have separate pools, so none starves another. */
export class Database {
  private readonly preamble: string;

  private constructor(
    private readonly readers: DataSource,
    private readonly downloads: DataSource,
    readonly writers: DataSource,
    private readonly logger: Logger,
  ) {
    this.preamble = transactionPreamble(writers.entityMetadatas);
  }

  static async connect(url: string, schemas: readonly Schema[], logger: Logger): Promise<Database> {
    const pool = (applicationName: string, poolSize = CONNECTIONS_PER_POOL): Promise<DataSource> =>
      new DataSource({
        type: 'postgres',
        driver: pg,
        applicationName,
        entities: schemas.flatMap(({ entities }) => entities),
        migrations: schemas.flatMap(({ migrations }) => migrations),
        migrationsTableName: 'ledger_migrations',
        installExtensions: false,
        poolSize,
        connectTimeoutMS: CONNECT_TIMEOUT_MS,
        poolErrorHandler: (error) => logger.debug(`An idle database connection ended: ${messageOf(error)}`),
        // pg's own reading of the URL honours sslmode and the certificate files; TypeORM's drops them.
        extra: { connectionString: withFullVerification(url), keepAlive: true, idleTimeoutMillis: 60_000 },
      }).initialize();
    return new Database(
      await pool('convoy-ledger reader'),
      await pool('convoy-ledger download', DOWNLOAD_CONNECTIONS),
      await pool(WRITER_NAME),
      logger,
    );
  }

  read<T>(work: (manager: EntityManager) => Promise<T>): Promise<T> {
    return withConnection(this.readers, READ_TIMEOUT_MS, (runner) => work(runner.manager));
  }

  query<Row>(sql: string, parameters?: unknown[]): Promise<Row[]> {
    return this.read((manager) => manager.query<Row[]>(sql, parameters));
  }

  /** A long read of one moment, which holds up no writer and has no deadline. */
  snapshot<T>(work: (manager: EntityManager) => Promise<T>): Promise<T> {
    return this.readers.transaction('REPEATABLE READ', work);
  }

  /** A read of one moment that goes at the pace of a client. */
  download<T>(work: (manager: EntityManager) => Promise<T>): Promise<T> {
    return withConnection(this.downloads, DOWNLOAD_TIMEOUT_MS, ({ manager }) =>
      manager.transaction('REPEATABLE READ', work),
    );
  }

  transaction<T>(work: (runner: QueryRunner) => Promise<T>): Promise<T> {
    return withConnection(this.writers, TRANSACTION_TIMEOUT_MS, async (runner, giveUp) => {
      const silence = setTimeout(giveUp, BEGIN_TIMEOUT_MS);
      const impatience = setInterval(
        () => void endFrozenWriters(this.readers, this.logger),
        BLOCKING_LIMIT_MS / 5,
      );
      try {
        return await runner.manager.transaction(async () => {
          clearTimeout(silence);
          await runner.query(this.preamble);
          return work(runner);
        });
      } finally {
        clearTimeout(silence);
        clearInterval(impatience);
      }
    });
  }

  async close(): Promise<void> {
    await Promise.all([this.readers.destroy(), this.downloads.destroy(), this.writers.destroy()]);
  }
}

/** The error as PostgreSQL sent it, if it sent one. */
export function serverErrorOf(error: unknown): pg.DatabaseError | undefined {
  const cause: unknown = error instanceof QueryFailedError ? error.driverError : error;
  return cause instanceof pg.DatabaseError ? cause : undefined;
}

/** pg reads these modes as verify-full, but warns at length that its next version will check less. */
function withFullVerification(url: string): string {
  if (new URL(url).searchParams.get('uselibpqcompat') === 'true') return url;
  return url.replace(/(?<=[?&]sslmode=)(prefer|require|verify-ca)(?=&|$)/g, 'verify-full');
}

async function withConnection<T>(
  pool: DataSource,
  timeoutMs: number,
  work: (runner: QueryRunner, giveUp: () => void) => Promise<T>,
): Promise<T> {
  const runner = pool.createQueryRunner();
  const client = (await runner.connect().catch((error: unknown) => {
    throw unavailable(error);
  })) as pg.PoolClient & pg.Client;
  // A cut network gives no error for minutes. Ending the client fails its query and takes it out of the pool.
  const giveUp = (): void => void client.end();
  const deadline = setTimeout(giveUp, timeoutMs);
  try {
    return await work(runner, giveUp);
  } catch (error) {
    const code = serverErrorOf(error)?.code;
    const lost =
      code === undefined ? error instanceof QueryFailedError || runner.isReleased : UNAVAILABLE.test(code);
    throw lost ? unavailable(error) : error;
  } finally {
    clearTimeout(deadline);
    await runner.release();
  }
}

function unavailable(cause: unknown): UnavailableError {
  return new UnavailableError('database_unavailable', `PostgreSQL is unavailable: ${messageOf(cause)}`);
}
