import { fileURLToPath } from 'node:url';
import type { Admin, Kafka } from 'kafkajs';
import type pg from 'pg';
import { Cli, type Variables } from '../../test/support/cli.js';
import { startServers } from '../../test/support/servers.js';
import type { Sizes } from '../options.js';
import { connect, Database } from './database.js';
import { kafkaAt } from './kafka.js';
import { Topic } from './topic.js';

type Servers = Awaited<ReturnType<typeof startServers>>;

/** The servers that every side shares, and the processes started on them. */
export class Rig {
  readonly kafka: Kafka;
  private readonly admin: Admin;
  private readonly processes = new Set<Cli>();
  private names = 0;
  private stopping: Promise<void> | undefined;

  private constructor(
    readonly sizes: Sizes,
    private readonly servers: Servers,
    readonly postgres: pg.Client,
  ) {
    this.kafka = kafkaAt(servers.kafkaBrokers);
    this.admin = this.kafka.admin();
  }

  static async start(sizes: Sizes): Promise<Rig> {
    const servers = await startServers();
    try {
      const rig = new Rig(sizes, servers, await connect(servers.databaseUrl));
      await rig.admin.connect();
      return rig;
    } catch (error) {
      await servers.stop();
      throw error;
    }
  }

  get isStopping(): boolean {
    return this.stopping !== undefined;
  }

  createTopic(partitions = 3): Promise<Topic> {
    return Topic.create(this.admin, this.newName(), partitions);
  }

  createDatabase(): Promise<Database> {
    return Database.create(this.postgres, this.servers.databaseUrl, this.newName());
  }

  /** Where a process finds its servers. The consumer group is always new. */
  variables({ topic, database }: { topic?: Topic; database?: Database }): Variables {
    const groupId = this.newName();
    return {
      KAFKA_BROKERS: this.servers.kafkaBrokers,
      DATABASE_URL: database?.url,
      ACCOUNT_EVENTS_TOPIC: topic?.name,
      LEDGER_GROUP_ID: groupId,
      WEBHOOK_GROUP_ID: groupId,
      RISK_GROUP_ID: groupId,
    };
  }

  /** Every side starts here, after a checkpoint, so that no run pays for the dirty pages of another. */
  async launch<Process extends Cli>(spawn: () => Process): Promise<Process & AsyncDisposable> {
    await this.postgres.query('CHECKPOINT');
    if (this.isStopping) throw new Error('The benchmark is stopping.');
    const started = spawn();
    this.processes.add(started);
    return Object.assign(started, {
      [Symbol.asyncDispose]: async () => {
        await started.stop('SIGKILL');
        this.processes.delete(started);
      },
    });
  }

  /** Runs a program of the references directory. */
  launchReference(
    program: string,
    variables: Variables,
    args: string[] = [],
  ): Promise<Cli & AsyncDisposable> {
    const main = fileURLToPath(new URL(`../references/${program}.js`, import.meta.url));
    return this.launch(() => new Cli(args, variables, { main }));
  }

  stop(): Promise<void> {
    return (this.stopping ??= Promise.all([...this.processes].map((each) => each.stop('SIGKILL'))).then(() =>
      this.servers.stop(),
    ));
  }

  private newName(): string {
    return `bench${++this.names}`;
  }
}
