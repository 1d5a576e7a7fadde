import kafkajs, { type Kafka, type Producer } from 'kafkajs';
import { mendIdleTimer } from '../../src/platform/kafka/mends/idle-timer.js';

export function kafkaAt(brokers: string): Kafka {
  // The references get this mend too, or a timer that spins in kafkajs would count against them.
  mendIdleTimer();
  return new kafkajs.Kafka({ brokers: brokers.split(','), logLevel: kafkajs.logLevel.NOTHING });
}

/** Plain kafkajs, with the guarantees of the product's producer. */
export async function connectPlainProducer(kafka: Kafka): Promise<Producer> {
  const producer = kafka.producer({
    idempotent: true,
    maxInFlightRequests: 1,
    allowAutoTopicCreation: false,
    createPartitioner: kafkajs.Partitioners.DefaultPartitioner,
  });
  await producer.connect();
  return producer;
}
