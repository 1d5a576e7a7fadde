// Needs the convoy-ledger package. Run: node publish.mjs ACCOUNT
import { argv, env, stdout } from 'node:process';
import { createProducer } from 'convoy-ledger/producer';

const accountId = argv[2];

// It always keys by account, waits for all replicas (acks=all) and is idempotent.
const producer = createProducer({
  brokers: env.KAFKA_BROKERS ?? '127.0.0.1:9092',
  topic: env.ACCOUNT_EVENTS_TOPIC ?? 'bank.account-events',
});

// Draw each sequence in the transaction that records the event, so that sending it again repeats the number.
const events = [
  { accountId, sequence: 1, type: 'credit', amountMinor: 100_000n, currency: 'BRL' },
  { accountId, sequence: 2, type: 'debit', amountMinor: 70_000n, currency: 'BRL' },
];

try {
  for (const { partition, offset } of await Promise.all(events.map((event) => producer.publish(event)))) {
    stdout.write(`partition ${partition}, offset ${offset}\n`);
  }
} finally {
  await producer.close();
}
