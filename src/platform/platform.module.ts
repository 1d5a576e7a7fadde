import { type DynamicModule, Global, Module, type OnApplicationShutdown } from '@nestjs/common';
import type { Kafka } from 'kafkajs';
import { Registry } from 'prom-client';
import type { Settings } from './config/settings.js';
import { BatchTransport } from './kafka/batch-transport.js';
import { GroupMetrics } from './kafka/group-metrics.js';
import { OrderedProducer } from './kafka/producer/ordered-producer.js';
import { Positions } from './kafka/positions.js';
import { Progress } from './kafka/progress.js';
import { HealthController } from './observability/health.controller.js';
import { type Logger, LOGGER } from './observability/logger.js';
import { Readiness } from './observability/readiness.js';
import type { Database } from './postgres/database.js';
import { Quarantine } from './quarantine/quarantine.js';

/** Shorter than the patience of most HTTP clients. */
const PUBLISH_TIMEOUT_MS = 8_000;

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
  constructor(
    private readonly producer: OrderedProducer,
    private readonly progress: Progress,
  ) {}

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
    const readiness = new Readiness();
    readiness.require(() => transport.assertConsuming());

    const services = [
      ...[settings, database, positions, progress, transport, readiness, registry],
      new GroupMetrics(registry, positions, progress),
      new Quarantine(database),
      // A caller is waiting for each record, and those that come while one request is in flight share the next.
      new OrderedProducer(kafka, { lingerMs: 0, timeoutMs: PUBLISH_TIMEOUT_MS }),
    ];
    const providers = [
      { provide: LOGGER, useValue: logger },
      ...services.map((service) => ({ provide: service.constructor, useValue: service })),
    ];
    return { module: PlatformModule, controllers: [HealthController], providers, exports: providers };
  }

  /** By now the requests and batches under way have finished. */
  async onApplicationShutdown(): Promise<void> {
    await Promise.all([this.producer.close(), this.progress.close()]);
  }
}
