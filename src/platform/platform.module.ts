import { type DynamicModule, Global, Module } from '@nestjs/common';
import type { Kafka } from 'kafkajs';
import { Registry } from 'prom-client';
import { Chores } from './chores.js';
import type { Settings } from './config/settings.js';
import { BatchMetrics } from './kafka/batch-metrics.js';
import { BatchTransport } from './kafka/batch-transport.js';
import { GroupMetrics } from './kafka/group-metrics.js';
import { LogEnds } from './kafka/log-ends.js';
import { Owners } from './kafka/owners.js';
import { Positions } from './kafka/positions.js';
import { Producers } from './kafka/producers.js';
import { Progress } from './kafka/progress.js';
import { HealthController } from './observability/health.controller.js';
import { type Logger, LOGGER } from './observability/logger.js';
import { Readiness } from './observability/readiness.js';
import { sharedGauge } from './observability/shared-gauge.js';
import { Outbox } from './outbox/outbox.js';
import type { Database } from './postgres/database.js';
import { Quarantine } from './quarantine/quarantine.js';

export interface Connections {
  readonly settings: Settings;
  readonly logger: Logger;
  readonly kafka: Kafka;
  /** Null on an instance whose roles need none. */
  readonly database: Database | null;
}

/** What every capability shares. */
@Global()
@Module({})
export class PlatformModule {
  static on({ settings, logger, kafka, database }: Connections): DynamicModule {
    const ends = new LogEnds(kafka);
    const registry = new Registry();
    const producers = new Producers(kafka);
    const readiness = new Readiness();
    const services: object[] = [settings, ends, registry, producers, readiness];

    if (database) {
      const positions = new Positions(database);
      const progress = new Progress(ends, positions);
      const chores = new Chores(logger);
      const transport = new BatchTransport(
        settings,
        {
          kafka,
          positions,
          logger,
          sessionTimeoutMs: settings.KAFKA_SESSION_TIMEOUT_MS,
          maxInflatedBytes: settings.KAFKA_MAX_INFLATED_MIB * 2 ** 20,
        },
        new BatchMetrics(registry),
      );
      const quarantine = new Quarantine(database);
      const outbox = new Outbox(database, producers, chores);
      sharedGauge(
        registry,
        'convoy_ledger_outbox_rows',
        'Groups of records that wait to be sent to Kafka.',
        () => [{ read: () => outbox.countRows() }],
      );
      readiness.require(() => transport.assertConsuming());
      readiness.require(() => database.query('SELECT'));
      services.push(
        ...[database, positions, progress, transport, chores, quarantine, outbox],
        new GroupMetrics(registry, positions, progress, quarantine),
        new Owners(kafka),
      );
    }
    const providers = [
      { provide: LOGGER, useValue: logger },
      ...services.map((service) => ({ provide: service.constructor, useValue: service })),
    ];
    return { module: PlatformModule, controllers: [HealthController], providers, exports: providers };
  }
}
