import { hash } from 'node:crypto';
import { type DynamicModule, Module, type Provider, type Type } from '@nestjs/common';
import { knownCurrencies } from '../kernel/currencies.js';
import { describeFaults } from '../kernel/json-fields.js';
import { isInvalid, parseEvent } from '../ledger/index.js';
import { environment } from '../platform/config/load-settings.js';
import type { Settings } from '../platform/config/settings.js';
import { GroupMetrics } from '../platform/kafka/group-metrics.js';
import { LogEnds } from '../platform/kafka/log-ends.js';
import { Producers } from '../platform/kafka/producers.js';
import type { Logger } from '../platform/observability/logger.js';
import { Readiness } from '../platform/observability/readiness.js';
import { Outbox } from '../platform/outbox/outbox.js';
import { Database } from '../platform/postgres/database.js';
import { provide } from '../platform/provide.js';
import { DeliveriesController } from './adapters/http/deliveries.controller.js';
import { ReceiverController } from './adapters/http/receiver.controller.js';
import { DeliveryRecordsController } from './adapters/kafka/delivery-records.controller.js';
import { KafkaDeliveryLog } from './adapters/kafka/kafka-delivery-log.js';
import { RedisRegistry } from './adapters/redis/redis-registry.js';
import { verifierFor } from './adapters/signatures/schemes.js';
import { TypeOrmDeliveryQueries } from './adapters/typeorm/typeorm-delivery-queries.js';
import { TypeOrmDeliveryStore } from './adapters/typeorm/typeorm-delivery-store.js';
import { readSourcesFile, type SourceDefinition } from './adapters/yaml/sources-file.js';
import { DeliveryQueries, ReplayDelivery } from './application/delivery-queries.js';
import { type Digest, ReceiveDelivery, type Sender } from './application/receive-delivery.js';
import { StoreDeliveries } from './application/store-deliveries.js';
import type { EventRules } from './domain/map-delivery.js';
import { deliveriesSubscription } from './subscription.js';

const digestOf: Digest = (content) => hash('sha256', content, 'base64url');

/** Plugs the adapters into the use cases, for the roles that this instance runs. */
@Module({})
export class WebhooksModule {
  static with(settings: Settings, logger: Logger): DynamicModule {
    const { ROLES, WEBHOOK_SOURCES_FILE: file, WEBHOOK_DELIVERIES_TOPIC: topic, REDIS_URL } = settings;
    const ledger = eventRules(settings);
    const needsSources = ROLES.includes('webhook-receiver') || ROLES.includes('webhook-store');
    const sources =
      file && needsSources ? readSourcesFile(file, ledger) : new Map<string, SourceDefinition>();
    const controllers: Type[] = [];
    const providers: Provider[] = [];

    if (ROLES.includes('webhook-receiver')) {
      const senders = new Map([...sources].map(([name, source]) => [name, senderOf(source)]));
      const scope = `${String(settings.KAFKA_BROKERS)} ${topic}`;
      controllers.push(ReceiverController);
      providers.push(
        provide(RedisRegistry, [], () =>
          REDIS_URL ? new RedisRegistry(REDIS_URL, scope, settings.REDIS_TTL_SECONDS, logger) : null,
        ),
        provide(
          ReceiveDelivery,
          [Producers, RedisRegistry, Readiness, LogEnds],
          (producers, registry, readiness, ends) => {
            readiness.require(() => ends.of(topic));
            return new ReceiveDelivery(senders, new KafkaDeliveryLog(producers, topic), registry, digestOf);
          },
        ),
      );
    }
    if (ROLES.includes('webhook-store')) {
      controllers.push(DeliveryRecordsController);
      providers.push(
        provide(StoreDeliveries, [Database, Outbox, GroupMetrics], (database, outbox, metrics) => {
          metrics.watch(deliveriesSubscription(settings));
          const store = new TypeOrmDeliveryStore(
            database,
            outbox.open('mapped events', settings.ACCOUNT_EVENTS_TOPIC),
          );
          return new StoreDeliveries(store, sources, ledger, digestOf);
        }),
      );
    }
    if (ROLES.includes('api')) {
      controllers.push(DeliveriesController);
      providers.push(
        provide(DeliveryQueries, [Database], (database) => new TypeOrmDeliveryQueries(database)),
        provide(
          ReplayDelivery,
          [DeliveryQueries, Producers],
          (queries, producers) => new ReplayDelivery(queries, producers.logOf(topic)),
        ),
      );
    }
    return { module: WebhooksModule, controllers, providers };
  }
}

function eventRules({ EXTRA_CURRENCIES }: Settings): EventRules {
  const currencies = knownCurrencies(EXTRA_CURRENCIES);
  const faultIn = (json: string): string | null => {
    const event = parseEvent(Buffer.from(json), currencies);
    return isInvalid(event) ? describeFaults(event.faults) : null;
  };
  return { currencies, faultIn };
}

function senderOf(source: SourceDefinition): Sender {
  const { signing, secretsEnv, key, correlationId } = source;
  const secrets = (environment()[secretsEnv] ?? '').split(',').flatMap((secret) => secret.trim() || []);
  if (secrets.length === 0) source.rejectSecrets(`names ${secretsEnv}, which is not set`);
  const verify = verifierFor(signing, secrets);
  if (typeof verify === 'string')
    return source.rejectSecrets(`names ${secretsEnv}, whose secrets must be ${verify}`);
  return { verify, key, keptHeaders: [key, correlationId].flatMap((template) => template?.headers ?? []) };
}
