import type { Settings } from '../../platform/config/settings.js';
import { createProducer } from '../../producer.js';
import { convoys, heading, money, numberOf, say, signedAmount, table } from './display.js';
import type { LedgerClient } from './ledger-client.js';
import { CURRENCY, KEYED_ACCOUNTS, KEYED_EVENTS } from './script.js';

/** Publishes with the account as the key, and shows the convoys. Gives the topic's partitions. */
export async function showKeyed(
  settings: Settings & { KAFKA_BROKERS: string },
  ledger: LedgerClient,
): Promise<number[]> {
  const producer = createProducer({ brokers: settings.KAFKA_BROKERS, topic: settings.ACCOUNT_EVENTS_TOPIC });
  await Promise.all(KEYED_EVENTS.map(producer.publish)).finally(producer.close);

  const partitions = (await ledger.caughtUp()).partitions.map(({ partition }) => partition);
  const accounts = await Promise.all(
    KEYED_ACCOUNTS.map(async (accountId) => ({
      ...(await ledger.balance(accountId)),
      entries: await ledger.entries(accountId),
    })),
  );
  const entries = accounts.flatMap((account) => account.entries);

  heading('1. With the account as the key');
  say(
    `${entries.length} events for ${KEYED_ACCOUNTS.join(', ')} were published interleaved. The key picks the partition,`,
    'and a partition keeps its order, so each account travels as a convoy. Accounts may share one.',
  );
  convoys(partitions, entries);
  say('Partitions are read in parallel, each in order. Every debit finds the credit that covers it.');
  table([
    ['account', ...(accounts[0]?.entries.map(numberOf) ?? []), `balance (${CURRENCY})`],
    ...accounts.map((account) => [
      account.accountId,
      ...account.entries.map((entry) => entry.reason ?? signedAmount(entry)),
      money(account.balanceMinor),
    ]),
  ]);
  return partitions;
}
