// The usual risk consumer: for each event one transaction with one query over the user's history, then one send.
// It has the shipped rules, and waits for no missing event.
import 'reflect-metadata';
import { Controller, Module } from '@nestjs/common';
import { EventPattern, type KafkaOptions, Payload, Transport } from '@nestjs/microservices';
import { DataSource, type EntityManager } from 'typeorm';
import { kafkaAt } from '../rig/kafka.js';
import type { BenchRiskEvent } from '../workload/risk-workload.js';
import { variable } from './environment.js';
import { createApplication, listen } from './nest-server.js';

const database = await new DataSource({ type: 'postgres', url: variable('DATABASE_URL') }).initialize();
await database.query(`
  CREATE TABLE risk_decisions (
    user_id text, event_id text, type text, timestamp_ms bigint, country text, amount_minor bigint, verdict text,
    PRIMARY KEY (user_id, event_id)
  );
  CREATE INDEX ON risk_decisions (user_id, timestamp_ms)`);
const producer = kafkaAt(variable('KAFKA_BROKERS')).producer();
await producer.connect();

async function decide(manager: EntityManager, event: BenchRiskEvent): Promise<string> {
  const { userId, eventId, type, timestamp, country, amountMinor } = event;
  const [past] = await manager.query<
    [Record<'logins' | 'recent' | 'spent' | 'countries' | 'changes', number>]
  >(
    `SELECT count(*) FILTER (WHERE type = 'login')::int AS logins,
       count(amount_minor) FILTER (WHERE timestamp_ms > $2::bigint - 60000)::int AS recent,
       coalesce(sum(amount_minor), 0)::float8 AS spent,
       count(DISTINCT country) FILTER (WHERE timestamp_ms > $2 - 3600000 AND country <> $3)::int AS countries,
       count(*) FILTER (WHERE timestamp_ms > $2 - 3600000 AND type = 'password_change')::int AS changes
     FROM risk_decisions WHERE user_id = $1 AND timestamp_ms > $2 - 86400000 AND timestamp_ms <= $2`,
    [userId, timestamp, country],
  );
  const isOdd =
    past.countries >= 2 ||
    (amountMinor !== undefined && (past.recent >= 20 || past.spent + amountMinor > 1_000_000)) ||
    (type === 'withdrawal' && past.changes > 0);
  const verdict = amountMinor !== undefined && past.logins === 0 ? 'block' : isOdd ? 'review' : 'allow';
  await manager.query(
    'INSERT INTO risk_decisions VALUES ($1, $2, $3, $4, $5, $6, $7) ON CONFLICT DO NOTHING',
    [...[userId, eventId, type, timestamp, country, amountMinor, verdict]],
  );
  return verdict;
}

@Controller()
class RiskEventsController {
  @EventPattern<string>(variable('RISK_EVENTS_TOPIC'))
  async handle(@Payload() event: BenchRiskEvent): Promise<void> {
    const decision = await database.transaction((manager) => decide(manager, event));
    const messages = [{ key: event.userId, value: JSON.stringify({ ...event, decision }) }];
    await producer.send({ topic: variable('RISK_DECISIONS_TOPIC'), messages });
  }
}

@Module({ controllers: [RiskEventsController] })
class SqlRiskModule {}

const application = await createApplication(SqlRiskModule);
application.connectMicroservice<KafkaOptions>({
  transport: Transport.KAFKA,
  options: {
    client: { brokers: variable('KAFKA_BROKERS').split(',') },
    consumer: { groupId: variable('RISK_GROUP_ID') },
    subscribe: { fromBeginning: true },
    run: { partitionsConsumedConcurrently: 3 },
  },
});
await application.startAllMicroservices();
await listen(application);
