import type { Source } from '../../../kernel/records.js';
import { UnavailableError } from '../../../kernel/unavailable-error.js';
import {
  NotAcknowledgedError,
  type OrderedProducer,
} from '../../../platform/kafka/producer/ordered-producer.js';
import type { EventLog } from '../../application/publish-events.js';

export class KafkaEventLog implements EventLog {
  constructor(
    private readonly producer: OrderedProducer,
    private readonly topic: string,
  ) {}

  append(accountId: string, record: Buffer): Promise<Source> {
    return this.producer.send(this.topic, accountId, record).catch((error: unknown) => {
      if (!(error instanceof NotAcknowledgedError)) throw error;
      throw new UnavailableError(
        error.reason === 'overloaded' ? 'overloaded' : 'kafka_unavailable',
        error.message,
      );
    });
  }
}
