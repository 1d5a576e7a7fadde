// The fastest ordered use of plain kafkajs: the caller gathers arrays, and sends one at a time.
import { connectPlainProducer, kafkaAt } from '../rig/kafka.js';
import { variable } from './environment.js';
import { timePublishing } from './timed-publishing.js';

const ARRAY_LENGTH = 1_000;

const topic = variable('ACCOUNT_EVENTS_TOPIC');
const producer = await connectPlainProducer(kafkaAt(variable('KAFKA_BROKERS')));
await timePublishing(async (events) => {
  for (let start = 0; start < events.length; start += ARRAY_LENGTH) {
    const messages = events
      .slice(start, start + ARRAY_LENGTH)
      .map((event) => ({ key: event.accountId, value: JSON.stringify(event) }));
    await producer.send({ topic, messages });
  }
});
await producer.disconnect();
