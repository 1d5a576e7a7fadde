import { type DynamicModule, Module, type Provider } from '@nestjs/common';
import { knownCurrencies } from '../kernel/currencies.js';
import { ChangeSignal } from '../platform/change-signal.js';
import { Settings } from '../platform/config/settings.js';
import { GroupMetrics } from '../platform/kafka/group-metrics.js';
import { OrderedProducer } from '../platform/kafka/producer/ordered-producer.js';
import { Progress } from '../platform/kafka/progress.js';
import { Readiness } from '../platform/observability/readiness.js';
import { Database } from '../platform/postgres/database.js';
import { AccountsController } from './adapters/http/accounts.controller.js';
import { EventsController } from './adapters/http/events.controller.js';
import { QuarantineController } from './adapters/http/quarantine.controller.js';
import { StatusController } from './adapters/http/status.controller.js';
import { AccountEventsController } from './adapters/kafka/account-events.controller.js';
import { DrainWorker } from './adapters/kafka/drain-worker.js';
import { KafkaEventLog } from './adapters/kafka/kafka-event-log.js';
import { TypeOrmLedgerQueries } from './adapters/typeorm/typeorm-ledger-queries.js';
import { TypeOrmLedgerStore } from './adapters/typeorm/typeorm-ledger-store.js';
import { ApplyBatch } from './application/apply-batch.js';
import { LedgerQueries } from './application/ledger-queries.js';
import { PublishEvents } from './application/publish-events.js';
import { WaitingReads } from './application/waiting-reads.js';
import { ledgerSubscription } from './subscription.js';

/** Plugs the adapters into the use cases, for the roles that this instance runs. */
@Module({})
export class LedgerModule {
  constructor(
    settings: Settings,
    database: Database,
    progress: Progress,
    readiness: Readiness,
    metrics: GroupMetrics,
  ) {
    metrics.watch(ledgerSubscription(settings));
    readiness.require(() => database.query('SELECT'));
    if (settings.ROLES.includes('api'))
      readiness.require(() => progress.endOffsets(settings.ACCOUNT_EVENTS_TOPIC));
  }

  static with(settings: Settings): DynamicModule {
    const currencies = knownCurrencies(settings.EXTRA_CURRENCIES);
    const subscription = ledgerSubscription(settings);
    const providers: Provider[] = [
      ChangeSignal,
      {
        provide: ApplyBatch,
        inject: [Database],
        useFactory: (database: Database) => new ApplyBatch(new TypeOrmLedgerStore(database), currencies),
      },
      {
        provide: LedgerQueries,
        inject: [Database],
        useFactory: (database: Database) => new TypeOrmLedgerQueries(database, subscription),
      },
      {
        provide: WaitingReads,
        inject: [LedgerQueries, ChangeSignal],
        useFactory: (queries: LedgerQueries, changes: ChangeSignal) => new WaitingReads(queries, changes),
      },
      {
        provide: PublishEvents,
        inject: [OrderedProducer],
        useFactory: (producer: OrderedProducer) =>
          new PublishEvents(new KafkaEventLog(producer, subscription.topic), currencies),
      },
    ];
    const controllers = [];
    if (settings.ROLES.includes('api')) {
      controllers.push(EventsController, AccountsController, QuarantineController, StatusController);
    }
    if (settings.ROLES.includes('ledger')) {
      controllers.push(AccountEventsController);
      providers.push(DrainWorker);
    }
    return { module: LedgerModule, controllers, providers };
  }
}
