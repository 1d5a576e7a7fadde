import { type DynamicModule, Global, Module, type OnApplicationShutdown } from '@nestjs/common';
import type { Kafka } from 'kafkajs';
import { Registry } from 'prom-client';
import { Chores } from './chores.js';
import type { Settings } from './config/settings.js';
import { BatchTransport } from './kafka/batch-transport.js';
import { GroupMetrics } from './kafka/group-metrics.js';
import { Positions } from './kafka/positions.js';
import { Producers } from './kafka/producers.js';
import { Progress } from './kafka/progress.js';
import { HealthController } from './observability/health.controller.js';
import { type Logger, LOGGER } from './observability/logger.js';
import { Readiness } from './observability/readiness.js';
import { Outbox } from './outbox/outbox.js';
import type { Database } from './postgres/database.js';
import { Quarantine } from './quarantine/quarantine.js';

export interface Connections {
  readonly settings: Settings;
  readonly logger: Logger;
  readonly kafka: Kafka;
  readonly database: Database;
}

/** What every capability shares. */
@Global()
@Module({})
export class PlatformModule implements OnApplicationShutdown {
  constructor(private readonly progress: Progress) {}

  static on({ settings, logger, kafka, database }: Connections): DynamicModule {
    const positions = new Positions(database);
    const progress = new Progress(kafka, positions);
    const registry = new Registry();
    const transport = new BatchTransport(settings, {
      kafka,
      positions,
      logger,
      sessionTimeoutMs: settings.KAFKA_SESSION_TIMEOUT_MS,
      maxInflatedBytes: settings.KAFKA_MAX_INFLATED_MIB * 2 ** 20,
    });
    const producers = new Producers(kafka);
    const chores = new Chores(logger);
    const readiness = new Readiness();
    readiness.require(() => transport.assertConsuming());

    const services = [
      ...[settings, database, positions, progress, transport, readiness, registry, producers, chores],
      new GroupMetrics(registry, positions, progress),
      new Quarantine(database),
      new Outbox(database, producers, chores),
    ];
    const providers = [
      { provide: LOGGER, useValue: logger },
      ...services.map((service) => ({ provide: service.constructor, useValue: service })),
    ];
    return { module: PlatformModule, controllers: [HealthController], providers, exports: providers };
  }

  async onApplicationShutdown(): Promise<void> {
    await this.progress.close();
  }
}
