import { javaPartition } from '../../../platform/kafka/producer/java-partition.js';
import type { Producers } from '../../../platform/kafka/producers.js';
import type { TopicLog } from '../../../platform/kafka/topic-log.js';
import type { DeliveryLog } from '../../application/receive-delivery.js';

/** Leaves time to answer within 4 seconds; the least patient senders wait 5. */
const ACKNOWLEDGEMENT_TIMEOUT_MS = 3_400;
/** A broker flushes the partitions of one request in turn, and those of separate connections side by side. */
const CONNECTIONS = 3;

export class KafkaDeliveryLog implements DeliveryLog {
  private readonly logs: TopicLog[];

  constructor(producers: Producers, topic: string) {
    this.logs = Array.from({ length: CONNECTIONS }, () => producers.logOf(topic, ACKNOWLEDGEMENT_TIMEOUT_MS));
  }

  append(key: string, record: Buffer): Promise<unknown> {
    return (this.logs[javaPartition(Buffer.from(key), CONNECTIONS)] as TopicLog).append(key, record);
  }
}
