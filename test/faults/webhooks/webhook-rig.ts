import { join } from 'node:path';
import { createTopics, LOCAL_TOPIC_SHAPE } from '../../../src/platform/kafka/topics.js';
import type { Variables } from '../../support/cli.js';
import type { Instance } from '../../support/instance.js';
import {
  PAYMENT_SOURCE,
  paymentBalances,
  paymentDelivery,
  PAYMENTS_PATH,
  signedHeaders,
} from '../../support/payments.js';
import { startRedis } from '../../support/side-servers.js';
import { TestLedger } from '../../support/test-ledger.js';
import { eventually } from '../../support/wait.js';
import { SESSION_TIMEOUT_MS } from '../rig/kafka-cluster.js';
import { Restartable } from '../rig/restartable.js';
import { lastingPorts, type Servers } from '../rig/servers.js';

export const ALL_ROLES = 'api,ledger,webhook-receiver,webhook-store';

/** A ledger with a deliveries topic and a Redis of its own. */
export class WebhookRig {
  readonly topic: string;
  readonly redis;

  private constructor(
    servers: Servers,
    readonly ledger: TestLedger,
    readonly redisPort: number,
  ) {
    this.topic = `${ledger.name}.deliveries`;
    this.redis = new Restartable(() =>
      startRedis(join(servers.directory, `${ledger.name}-redis`), redisPort),
    );
  }

  static async create(servers: Servers) {
    const rig = new WebhookRig(
      servers,
      await TestLedger.create({}, servers.addresses),
      (await lastingPorts(1))[0]!,
    );
    await Promise.all([createTopics(rig.ledger.admin, [rig.topic], LOCAL_TOPIC_SHAPE), rig.redis.start()]);
    return rig;
  }

  start(variables: Variables) {
    return this.ledger.start({
      ...PAYMENT_SOURCE,
      WEBHOOK_DELIVERIES_TOPIC: this.topic,
      WEBHOOK_GROUP_ID: this.topic,
      REDIS_URL: `redis://127.0.0.1:${this.redisPort}`,
      KAFKA_SESSION_TIMEOUT_MS: String(SESSION_TIMEOUT_MS),
      ...variables,
    });
  }

  deliver(instance: Instance, n: number) {
    const delivery = paymentDelivery(n);
    return instance.request(PAYMENTS_PATH, {
      method: 'POST',
      headers: signedHeaders(delivery),
      body: delivery.body,
    });
  }

  async recordsIn(topic: string) {
    return (await this.ledger.admin.fetchTopicOffsets(topic)).reduce(
      (sum, { high }) => sum + Number(high),
      0,
    );
  }

  /** Once all is read, the first deliveries must each be stored once and posted once, and nothing else. */
  async expectOnce(deliveries: number) {
    const { ledger } = this;
    const hasRead = async (topic: string) => {
      const [{ read }] = await ledger.sql(
        'SELECT sum(next_offset) AS read FROM partition_positions WHERE topic = $1',
        [topic],
      );
      return Number(read) === (await this.recordsIn(topic));
    };
    await eventually(
      async () =>
        (await hasRead(this.topic)) &&
        (await ledger.sql('SELECT FROM outbox')).length === 0 &&
        hasRead(ledger.topic),
      180_000,
    );

    const stored = await ledger.sql(
      "SELECT key, status, convert_from(body, 'UTF8') AS body FROM webhook_deliveries",
    );
    const sound = stored.filter(
      ({ key, status, body }) => status === 'mapped' && body === paymentDelivery(Number(key.slice(4))).body,
    );
    const keys = new Set(sound.map(({ key }) => key));
    const lost = Array.from({ length: deliveries }, (_, n) => `msg_${n}`).filter((key) => !keys.has(key));
    expect({ lost: lost.slice(0, 10), rows: stored.length }).toEqual({ lost: [], rows: deliveries });

    const { balances, entries } = paymentBalances(deliveries);
    const accounts = await ledger.sql('SELECT account_id, balance_minor FROM accounts');
    expect(new Map(accounts.map((row) => [row.account_id, BigInt(row.balance_minor)]))).toEqual(balances);
    expect(
      await ledger.sql(
        'SELECT count(*)::int AS entries, (SELECT count(*)::int FROM quarantined_records) AS quarantined FROM processed_events',
      ),
    ).toEqual([{ entries, quarantined: 0 }]);
  }

  async close() {
    await Promise.all([this.ledger.close(), this.redis.halt('SIGKILL')]);
  }
}
