import { randomUUID } from 'node:crypto';
import kafkajs, { type Admin, type Kafka, type Message, type Producer } from 'kafkajs';
import pg from 'pg';
import { mendIdleTimer } from '../../src/platform/kafka/mends/idle-timer.js';
import { createTopics, LOCAL_TOPIC_SHAPE, type TopicShape } from '../../src/platform/kafka/topics.js';
import type { RunOptions, Variables } from './cli.js';
import { Instance } from './instance.js';
import { type Servers, sharedServers } from './servers.js';
import { eventually } from './wait.js';

export async function sql(databaseUrl: string, text: string, values?: unknown[]): Promise<any[]> {
  const client = new pg.Client(databaseUrl).on('error', () => undefined);
  await client.connect();
  try {
    return (await client.query(text, values)).rows;
  } finally {
    await client.end();
  }
}

/** A topic, a consumer group and a database of its own, and the instances that run on them. */
export class TestLedger {
  readonly name = `t${randomUUID().replaceAll('-', '').slice(0, 12)}`;
  readonly topic = `${this.name}.events`;
  readonly groupId = this.name;
  readonly databaseUrl: string;
  readonly kafka: Kafka;
  readonly admin: Admin;
  readonly instances: Instance[] = [];
  private readonly producer: Producer;

  private constructor(readonly servers: Servers) {
    mendIdleTimer();
    this.databaseUrl = Object.assign(new URL(servers.databaseUrl), { pathname: `/${this.name}` }).href;
    this.kafka = new kafkajs.Kafka({
      brokers: servers.kafkaBrokers.split(','),
      logLevel: kafkajs.logLevel.NOTHING,
    });
    this.admin = this.kafka.admin();
    this.producer = this.kafka.producer({
      allowAutoTopicCreation: false,
      createPartitioner: kafkajs.Partitioners.DefaultPartitioner,
    });
  }

  static async create(shape: Partial<TopicShape> = {}, servers = sharedServers()) {
    const ledger = new TestLedger(servers);
    await Promise.all([ledger.admin.connect(), ledger.producer.connect()]);
    await Promise.all([
      ledger.createTopic(shape),
      sql(servers.databaseUrl, `CREATE DATABASE ${ledger.name}`),
    ]);
    return ledger;
  }

  get variables(): Variables {
    return {
      KAFKA_BROKERS: this.servers.kafkaBrokers,
      DATABASE_URL: this.databaseUrl,
      ACCOUNT_EVENTS_TOPIC: this.topic,
      LEDGER_GROUP_ID: this.groupId,
    };
  }

  createTopic(shape: Partial<TopicShape> = {}) {
    return createTopics(this.admin, [this.topic], { ...LOCAL_TOPIC_SHAPE, ...shape });
  }

  spawn(variables: Variables = {}, options?: RunOptions) {
    const instance = new Instance({ ...this.variables, ...variables }, options);
    this.instances.push(instance);
    return instance;
  }

  start(variables: Variables = {}, options?: RunOptions) {
    return this.spawn(variables, options).ready();
  }

  /** Writes records with plain kafkajs, as another team's service would. */
  async send(messages: Message[]) {
    for (let start = 0; start < messages.length; start += 2000) {
      await this.producer.send({ topic: this.topic, messages: messages.slice(start, start + 2000) });
    }
  }

  /** Writes events as JSON, keyed by account unless `placing` says otherwise. */
  publish(events: any[], placing: Partial<Message> = {}) {
    return this.send(
      events.map((event) => ({ key: String(event.accountId), value: JSON.stringify(event), ...placing })),
    );
  }

  sql(text: string, values?: unknown[]) {
    return sql(this.databaseUrl, text, values);
  }

  /** Waits until the database holds everything in the topic, and no drain is unfinished. */
  caughtUp(timeoutMs?: number) {
    return eventually(async () => {
      const ends = await this.admin.fetchTopicOffsets(this.topic);
      const stored = await this.sql(
        'SELECT partition, next_offset FROM partition_positions WHERE topic = $1',
        [this.topic],
      );
      const read = ({ partition, high }: { partition: number; high: string }) =>
        (stored.find((row) => row.partition === partition)?.next_offset ?? '0') === high;
      return ends.every(read) && (await this.sql('SELECT FROM accounts WHERE draining')).length === 0;
    }, timeoutMs);
  }

  async close() {
    await Promise.all(this.instances.map((instance) => instance.stop('SIGKILL')));
    await Promise.all([this.admin.disconnect(), this.producer.disconnect()]);
  }
}
