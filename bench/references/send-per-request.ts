// The usual way to take events over HTTP: one awaited send for each request. It checks no key and no event.
import { Body, Controller, HttpCode, Module, Post } from '@nestjs/common';
import { connectPlainProducer, kafkaAt } from '../rig/kafka.js';
import type { BenchEvent } from '../workload/workload.js';
import { variable } from './environment.js';
import { createApplication, listen } from './nest-server.js';

const topic = variable('ACCOUNT_EVENTS_TOPIC');
const producer = await connectPlainProducer(kafkaAt(variable('KAFKA_BROKERS')));

@Controller('v1/events')
class EventsController {
  @Post()
  @HttpCode(202)
  async publish(@Body() event: BenchEvent): Promise<{ accepted: number }> {
    await producer.send({ topic, messages: [{ key: event.accountId, value: JSON.stringify(event) }] });
    return { accepted: 1 };
  }
}

@Module({ controllers: [EventsController] })
class SendPerRequestModule {}

await listen(await createApplication(SendPerRequestModule));
