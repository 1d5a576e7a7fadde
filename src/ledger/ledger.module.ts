import { randomUUID } from 'node:crypto';
import { type DynamicModule, Module, type Provider } from '@nestjs/common';
import { Registry } from 'prom-client';
import { knownCurrencies } from '../kernel/currencies.js';
import { ChangeSignal } from '../platform/change-signal.js';
import { Chores } from '../platform/chores.js';
import { coalesce } from '../platform/coalesce.js';
import { Settings } from '../platform/config/settings.js';
import { GroupMetrics } from '../platform/kafka/group-metrics.js';
import { LogEnds } from '../platform/kafka/log-ends.js';
import { Producers } from '../platform/kafka/producers.js';
import { Readiness } from '../platform/observability/readiness.js';
import { sharedGauge } from '../platform/observability/shared-gauge.js';
import { Outbox } from '../platform/outbox/outbox.js';
import { Database } from '../platform/postgres/database.js';
import { provide } from '../platform/provide.js';
import { AccountsController } from './adapters/http/accounts.controller.js';
import { EntriesController } from './adapters/http/entries.controller.js';
import { EventsController } from './adapters/http/events.controller.js';
import { GapsController } from './adapters/http/gaps.controller.js';
import { HoldsController } from './adapters/http/holds.controller.js';
import { LanesController } from './adapters/http/lanes.controller.js';
import { QuarantineController } from './adapters/http/quarantine.controller.js';
import { RepairsController } from './adapters/http/repairs.controller.js';
import { StatementController } from './adapters/http/statement.controller.js';
import { StatusController } from './adapters/http/status.controller.js';
import { AccountEventsController } from './adapters/kafka/account-events.controller.js';
import { TypeOrmBusyBoard } from './adapters/typeorm/busy-board.js';
import { fillCheckpoints } from './adapters/typeorm/checkpoints.js';
import { TypeOrmRepairQueries } from './adapters/typeorm/repair-rows.js';
import { TypeOrmLedgerQueries } from './adapters/typeorm/typeorm-ledger-queries.js';
import { TypeOrmLedgerStore } from './adapters/typeorm/typeorm-ledger-store.js';
import { TypeOrmPastBalances } from './adapters/typeorm/typeorm-past-balances.js';
import { ApplyBatch } from './application/apply-batch.js';
import { BusyAccounts, BusyBoard } from './application/busy-accounts.js';
import { LedgerQueries } from './application/ledger-queries.js';
import { PastBalances } from './application/past-balances.js';
import { PublishEvents } from './application/publish-events.js';
import { RepairQueries, RequestRepairs } from './application/request-repairs.js';
import { WaitingReads } from './application/waiting-reads.js';
import { ledgerSubscription } from './subscription.js';

/** Plugs the adapters into the use cases, for the roles that this instance runs. */
@Module({})
export class LedgerModule {
  constructor(
    settings: Settings,
    database: Database,
    ends: LogEnds,
    readiness: Readiness,
    metrics: GroupMetrics,
    chores: Chores,
    registry: Registry,
    queries: LedgerQueries,
  ) {
    // A scrape reads both gauges in one turn, so they share one count.
    const countGaps = coalesce(async (gauges: readonly string[]) => {
      const counted = await queries.countGaps();
      return gauges.map(() => counted);
    });
    const gaps = async (): Promise<number> => (await countGaps('gaps')).count;
    const age = async (): Promise<number> =>
      Math.max(0, Date.now() - Number((await countGaps('age')).oldestSince ?? Infinity)) / 1000;
    sharedGauge(registry, 'convoy_ledger_open_gaps', 'Accounts that wait for a missing number.', () => [
      { read: gaps },
    ]);
    sharedGauge(registry, 'convoy_ledger_oldest_gap_seconds', 'The age of the oldest gap, or 0.', () => [
      { read: age },
    ]);
    metrics.watch(ledgerSubscription(settings));
    if (settings.ROLES.includes('api')) readiness.require(() => ends.of(settings.ACCOUNT_EVENTS_TOPIC));
    if (settings.ROLES.includes('ledger')) chores.add('Filling checkpoints', () => fillCheckpoints(database));
  }

  static with(settings: Settings): DynamicModule {
    const currencies = knownCurrencies(settings.EXTRA_CURRENCIES);
    const subscription = ledgerSubscription(settings);
    const providers: Provider[] = [
      ChangeSignal,
      provide(BusyBoard, [Database], (database) => new TypeOrmBusyBoard(database)),
      provide(BusyAccounts, [BusyBoard], (board) => new BusyAccounts(board)),
      provide(RepairQueries, [Database], (database) => new TypeOrmRepairQueries(database)),
      provide(
        RequestRepairs,
        [LedgerQueries, RepairQueries, Producers, ChangeSignal],
        (ledger, repairs, producers, changes) =>
          new RequestRepairs(ledger, repairs, producers.logOf(subscription.topic), changes, randomUUID),
      ),
      provide(PastBalances, [Database], (database) => new TypeOrmPastBalances(database)),
      provide(LedgerQueries, [Database], (database) => new TypeOrmLedgerQueries(database, subscription)),
      provide(
        WaitingReads,
        [LedgerQueries, ChangeSignal],
        (queries, changes) => new WaitingReads(queries, changes),
      ),
      provide(
        PublishEvents,
        [Producers],
        (producers) => new PublishEvents(producers.logOf(subscription.topic), currencies),
      ),
    ];
    const controllers = [];
    if (settings.ROLES.includes('api')) {
      controllers.push(EventsController, AccountsController, EntriesController, HoldsController);
      controllers.push(StatementController, QuarantineController, StatusController);
      controllers.push(GapsController, RepairsController, LanesController);
    }
    if (settings.ROLES.includes('ledger')) {
      controllers.push(AccountEventsController);
      providers.push(
        provide(ApplyBatch, [Database, Outbox], (database, outbox) => {
          const announcements = settings.ENTRIES_TOPIC
            ? outbox.open('entries', settings.ENTRIES_TOPIC)
            : null;
          return new ApplyBatch(new TypeOrmLedgerStore(database, announcements), currencies);
        }),
      );
    }
    return { module: LedgerModule, controllers, providers, global: true, exports: [LedgerQueries] };
  }
}
