import { type DynamicModule, Module, type Provider, type Type } from '@nestjs/common';
import { crc32 } from '@node-rs/crc32';
import { LRUCache } from 'lru-cache';
import { Registry } from 'prom-client';
import { ChangeSignal } from '../platform/change-signal.js';
import type { Settings } from '../platform/config/settings.js';
import { GroupMetrics } from '../platform/kafka/group-metrics.js';
import { Producers } from '../platform/kafka/producers.js';
import { Progress } from '../platform/kafka/progress.js';
import { sharedGauge } from '../platform/observability/shared-gauge.js';
import { Outbox } from '../platform/outbox/outbox.js';
import { Database } from '../platform/postgres/database.js';
import { provide } from '../platform/provide.js';
import { RiskController } from './adapters/http/risk.controller.js';
import { RiskEventsController } from './adapters/kafka/risk-events.controller.js';
import { TypeOrmRiskQueries } from './adapters/typeorm/typeorm-risk-queries.js';
import { TypeOrmRiskStore } from './adapters/typeorm/typeorm-risk-store.js';
import { readRulesFile } from './adapters/yaml/rules-file.js';
import { DecideBatch } from './application/decide-batch.js';
import { PruneWindows } from './application/prune-windows.js';
import { ReadBarrier } from './application/read-barrier.js';
import { RiskQueries } from './application/risk-queries.js';
import { SettleWaiting } from './application/settle-waiting.js';
import { SubmitEvents } from './application/submit-events.js';
import { type KeptTimeline, Timelines } from './application/timelines.js';
import { riskSubscription } from './subscription.js';

const CACHE_BYTES = 80 * 2 ** 20;
/** What the cache itself spends on a user. */
const ENTRY_BYTES = 160;

/** Plugs the adapters into the use cases, for the roles that this instance runs. */
@Module({})
export class RiskModule {
  static with(settings: Settings): DynamicModule {
    const controllers: Type[] = [];
    const providers: Provider[] = [ChangeSignal];
    if (settings.ROLES.includes('api')) {
      controllers.push(RiskController);
      providers.push(
        provide(RiskQueries, [Database], (database) => new TypeOrmRiskQueries(database)),
        provide(
          SubmitEvents,
          [Producers, RiskQueries],
          (producers, queries) =>
            new SubmitEvents(producers.logOf(settings.RISK_EVENTS_TOPIC), queries, crc32),
        ),
      );
    }
    if (settings.ROLES.includes('risk')) {
      controllers.push(RiskEventsController);
      providers.push(...engine(settings));
    }
    return { module: RiskModule, controllers, providers };
  }
}

function engine(settings: Settings): Provider[] {
  const subscription = riskSubscription(settings);
  const rules = readRulesFile(settings.RISK_RULES_FILE);
  const cache = new LRUCache<string, KeptTimeline>({
    maxSize: CACHE_BYTES,
    sizeCalculation: ({ timeline }, userId) => ENTRY_BYTES + userId.length + timeline.bytes,
  });
  const timelines = new Timelines(rules, cache);
  const barrier = (progress: Progress, store: TypeOrmRiskStore): ReadBarrier =>
    new ReadBarrier(
      {
        endOffsets: () => progress.freshEnds(subscription),
        nextOffsets: () => progress.nextOffsets(subscription),
      },
      store,
    );
  return [
    provide(
      TypeOrmRiskStore,
      [Database, Outbox, GroupMetrics, Registry],
      (database, outbox, metrics, registry: Registry) => {
        metrics.watch(subscription);
        const store = new TypeOrmRiskStore(
          database,
          outbox.open('risk decisions', settings.RISK_DECISIONS_TOPIC),
        );
        const read = async (): Promise<number> => ((await store.longestWaitMs()) ?? 0) / 1000;
        sharedGauge(
          registry,
          'convoy_ledger_risk_oldest_wait_seconds',
          'How long the oldest undecided event has waited, or 0.',
          () => [{ read }],
        );
        return store;
      },
    ),
    provide(DecideBatch, [TypeOrmRiskStore], (store) => new DecideBatch(store, rules, timelines, crc32)),
    provide(
      SettleWaiting,
      [TypeOrmRiskStore, Progress],
      (store, progress) =>
        new SettleWaiting(store, rules, timelines, barrier(progress, store), settings.RISK_GRACE_MS),
    ),
    provide(
      PruneWindows,
      [TypeOrmRiskStore, Progress],
      (store, progress) => new PruneWindows(store, rules, barrier(progress, store)),
    ),
  ];
}
