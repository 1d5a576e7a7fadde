import type { Kafka } from 'kafkajs';
import { OrderedProducer } from './producer/ordered-producer.js';
import { TopicLog } from './topic-log.js';

/** Shorter than the patience of most HTTP clients, and than that of other instances with a held lock. */
const TIMEOUT_MS = 8_000;

/** Each stream has a producer of its own, so that one's backlog or failure never reaches another. */
export class Producers {
  private readonly made: OrderedProducer[] = [];

  constructor(private readonly kafka: Kafka) {}

  create(timeoutMs = TIMEOUT_MS): OrderedProducer {
    // Someone is waiting for each record, and those that come while one request is in flight share the next.
    const producer = new OrderedProducer(this.kafka, { lingerMs: 0, timeoutMs });
    this.made.push(producer);
    return producer;
  }

  logOf(topic: string, timeoutMs?: number): TopicLog {
    return new TopicLog(this.create(timeoutMs), topic);
  }

  /** By now the requests and batches under way have finished. */
  async onApplicationShutdown(): Promise<void> {
    await Promise.all(this.made.map((producer) => producer.close()));
  }
}
