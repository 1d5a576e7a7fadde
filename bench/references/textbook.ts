// The usual consumer: Nest's stock Kafka transport, and for each event one transaction and one offset commit.
import { Controller, Module } from '@nestjs/common';
import {
  Ctx,
  EventPattern,
  KafkaContext,
  type KafkaOptions,
  Payload,
  Transport,
} from '@nestjs/microservices';
import { DataSource, type EntityManager } from 'typeorm';
import { mendIdleTimer } from '../../src/platform/kafka/mends/idle-timer.js';
import type { BenchEvent } from '../workload/workload.js';
import { BalanceController } from './balance.controller.js';
import { Account, openDataSource, ProcessedEvent } from './entities.js';
import { variable } from './environment.js';
import { createApplication, listen } from './nest-server.js';

const commitsEachEvent = variable('COMMITS') === 'each event';

@Controller()
class AccountEventsController {
  constructor(private readonly dataSource: DataSource) {}

  @EventPattern<string>(variable('ACCOUNT_EVENTS_TOPIC'))
  async handle(@Payload() event: BenchEvent, @Ctx() context: KafkaContext): Promise<void> {
    await this.dataSource.transaction((manager) => apply(manager, event));
    if (!commitsEachEvent) return;
    const offset = (BigInt(context.getMessage().offset) + 1n).toString();
    await context
      .getConsumer()
      .commitOffsets([{ topic: context.getTopic(), partition: context.getPartition(), offset }]);
  }
}

/** It uses `insert` and `update`: `save` would first read each row again. */
async function apply(manager: EntityManager, event: BenchEvent): Promise<void> {
  const { accountId, eventId, currency } = event;
  if (await manager.existsBy(ProcessedEvent, { accountId, eventId })) return;

  const account = await manager.findOne(Account, {
    where: { accountId },
    lock: { mode: 'pessimistic_write' },
  });
  if (event.sequence !== Number(account?.sequence ?? 0) + 1) throw new Error(`${eventId} is out of order.`);
  const before = BigInt(account?.balanceMinor ?? 0);
  const after = before + BigInt(event.type === 'credit' ? event.amountMinor : -event.amountMinor);
  const isDeclined = after < 0n;
  const balanceMinor = String(isDeclined ? before : after);
  const sequence = String(event.sequence);

  if (account) await manager.update(Account, { accountId }, { balanceMinor, sequence });
  else await manager.insert(Account, { accountId, balanceMinor, sequence, currency });
  await manager.insert(ProcessedEvent, {
    ...event,
    sequence,
    amountMinor: String(event.amountMinor),
    reason: isDeclined ? 'insufficient_funds' : null,
    balanceAfterMinor: balanceMinor,
    occurredAt: new Date(event.occurredAt),
  });
}

@Module({
  controllers: [AccountEventsController, BalanceController],
  providers: [{ provide: DataSource, useFactory: () => openDataSource({ createTables: true }) }],
})
class TextbookModule {}

// As in the product, so that a timer that spins in kafkajs does not count against the textbook.
mendIdleTimer();
const application = await createApplication(TextbookModule);
application.connectMicroservice<KafkaOptions>({
  transport: Transport.KAFKA,
  options: {
    client: { brokers: variable('KAFKA_BROKERS').split(',') },
    consumer: { groupId: variable('LEDGER_GROUP_ID') },
    subscribe: { fromBeginning: true },
    run: { autoCommit: !commitsEachEvent, partitionsConsumedConcurrently: 3 },
  },
});
await application.startAllMicroservices();
await listen(application);
