// The product's side of the producer comparison: another service, which imports the built package.
import { createProducer } from 'convoy-ledger/producer';
import { variable } from './environment.js';
import { timePublishing } from './timed-publishing.js';

const PENDING_CALLS = 10_000;

const producer = createProducer({
  brokers: variable('KAFKA_BROKERS'),
  topic: variable('ACCOUNT_EVENTS_TOPIC'),
});
await timePublishing((events) => {
  const remaining = events.values();
  const keepPublishing = async (): Promise<void> => {
    for (const event of remaining) await producer.publish(event);
  };
  return Promise.all(Array.from({ length: PENDING_CALLS }, keepPublishing));
});
await producer.close();
