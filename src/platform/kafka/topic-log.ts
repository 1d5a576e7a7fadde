import type { Source } from '../../kernel/records.js';
import { UnavailableError } from '../../kernel/unavailable-error.js';
import { NotAcknowledgedError, type OrderedProducer } from './producer/ordered-producer.js';

/** A topic that requests write to. */
export class TopicLog {
  constructor(
    private readonly producer: OrderedProducer,
    private readonly topic: string,
  ) {}

  /** Resolves once the record is durable. Records keep the order of the calls. */
  append(key: string, record: Buffer, partition?: number): Promise<Source> {
    return this.producer.send(this.topic, key, record, partition).catch((error: unknown) => {
      if (!(error instanceof NotAcknowledgedError)) throw error;
      throw new UnavailableError(
        error.reason === 'overloaded' ? 'overloaded' : 'kafka_unavailable',
        error.message,
      );
    });
  }
}
