import type { QueryRunner } from 'typeorm';
import { batchTransaction } from '../../../platform/batch-transaction.js';
import type { OutboxChannel } from '../../../platform/outbox/outbox-channel.js';
import { arrayOf } from '../../../platform/postgres/binary-rows.js';
import { copyRows, type CopyTarget } from '../../../platform/postgres/copy.js';
import type { Database } from '../../../platform/postgres/database.js';
import type {
  Content,
  DeliveryStore,
  DeliveryTransaction,
  Holder,
  NewDelivery,
} from '../../application/delivery-store.js';
import type { Reading } from '../../domain/map-delivery.js';

export class TypeOrmDeliveryStore implements DeliveryStore {
  constructor(
    private readonly database: Database,
    private readonly events: OutboxChannel,
  ) {}

  /** If another partition stores the same key meanwhile, the unique index fails this one, and it is read again. */
  async transaction<T>(work: (transaction: DeliveryTransaction) => Promise<T>): Promise<T> {
    const result = await this.database.transaction((runner) =>
      work({
        ...batchTransaction(runner),
        findHolders: (contents) => findHolders(runner, contents),
        insert: (deliveries) => copyRows(runner, deliveryTarget, [deliveries]),
        replace: (content, reading) => replace(runner, content, reading),
        post: (events) =>
          this.events.enqueue(
            runner,
            events.map(({ accountId, json }) => ({ key: accountId, json })),
          ),
      }),
    );
    this.events.wake();
    return result;
  }
}

function findHolders(runner: QueryRunner, contents: readonly Content[]): Promise<Holder[]> {
  const withVariant = (variant: string): string =>
    `SELECT digest, status FROM webhook_deliveries WHERE (source, key, variant) = (wanted.source, wanted.key, ${variant})`;
  // LIMIT keeps each subquery one index scan per key, whatever the statistics say.
  return runner.manager.query<Holder[]>(
    `SELECT first.digest IS NOT NULL AS "isTaken",
       CASE WHEN first.digest = wanted.digest THEN first.status
         WHEN first.digest IS NOT NULL THEN (SELECT status FROM (${withVariant('wanted.digest')}) AS other) END AS status
     FROM unnest($1::text[], $2::text[], $3::text[]) WITH ORDINALITY AS wanted (source, key, digest)
     LEFT JOIN LATERAL (${withVariant("''")} LIMIT 1) AS first ON true
     ORDER BY ordinality`,
    [
      arrayOf('text', contents, ({ delivery }) => delivery.source),
      arrayOf('text', contents, ({ delivery }) => delivery.key),
      arrayOf('text', contents, ({ digest }) => digest),
    ],
  );
}

const eventsJson = ({ events }: Reading): string => `[${events.map(({ json }) => json).join()}]`;

const deliveryTarget: CopyTarget<NewDelivery> = {
  table: 'webhook_deliveries',
  columns: [
    ...['source', 'key', 'variant', 'digest', 'status', 'cause', 'correlation_ids'],
    ...['received_at', 'replayed_by', 'headers', 'events', 'body'],
  ],
  write(out, { delivery, digest, isFirst, reading }) {
    out.text(delivery.source);
    out.text(delivery.key);
    out.text(isFirst ? '' : digest);
    out.text(digest);
    out.text(reading.status);
    out.text(reading.cause);
    out.bytes(arrayOf('text', reading.correlationIds, (id) => id));
    out.timestamp(delivery.receivedAtMs);
    out.text(delivery.replayedBy ?? null);
    out.text(JSON.stringify(delivery.headers));
    out.text(eventsJson(reading));
    out.bytes(delivery.body);
  },
};

async function replace(runner: QueryRunner, { delivery, digest }: Content, reading: Reading): Promise<void> {
  await runner.query(
    `UPDATE webhook_deliveries SET status = $4, cause = $5, correlation_ids = $6, events = $7, replayed_by = $8
     WHERE source = $1 AND key = $2 AND variant IN ('', $3) AND digest = $3`,
    [
      ...[delivery.source, delivery.key, digest],
      ...[reading.status, reading.cause, reading.correlationIds, eventsJson(reading), delivery.replayedBy],
    ],
  );
}
