import kafkajs from 'kafkajs';
import { knownCurrencies } from '../../kernel/currencies.js';
import type { BalanceView } from '../../ledger/adapters/http/balance-view.js';
import type { EntryView } from '../../ledger/adapters/http/entry-view.js';
import type { AccountEvent } from '../../ledger/domain/account-event.js';
import { NO_ENTRIES } from '../../ledger/domain/book.js';
import { decide } from '../../ledger/domain/funds.js';
import { parseEvent } from '../../ledger/domain/parse-event.js';
import type { Settings } from '../../platform/config/settings.js';
import { createKafka } from '../../platform/kafka/client.js';
import { convoys, heading, money, numberOf, say, signedAmount, table } from './display.js';
import type { LedgerClient } from './ledger-client.js';
import { KEYLESS_ACCOUNT, KEYLESS_EVENTS, TWIN_ACCOUNT } from './script.js';

/** That of the first credit. */
const SLOW_PARTITION = 0;

/** An event that the ledger has just read, and the account as it then stood. */
interface Step {
  readonly sequence: number;
  readonly account: BalanceView;
}

/** Publishes with no key, and compares this ledger with one that applies events as they arrive. */
export async function showKeyless(
  settings: Settings,
  ledger: LedgerClient,
  partitions: readonly number[],
): Promise<void> {
  const steps = await publishScattered(settings, ledger, partitions.length);
  const entries = await ledger.entries(KEYLESS_ACCOUNT);
  const arrivals = steps.map(({ sequence }) => entries[sequence - 1] as EntryView);
  const twin = await ledger.balance(TWIN_ACCOUNT);
  const { balanceMinor } = await ledger.balance(KEYLESS_ACCOUNT);
  const naive = applyInArrivalOrder(arrivals);

  heading('2. Without a key');
  say(
    `${KEYLESS_ACCOUNT} gets the same events as ${TWIN_ACCOUNT}, with no key, dealt to the partitions in turn.`,
  );
  convoys(partitions, entries);
  say(
    `Nothing orders one partition against another. The demo held back partition ${SLOW_PARTITION}'s events, as a`,
    'slow broker would, so the debit reached the ledger before its credit.',
  );

  say('A consumer that applied them in arrival order would have done this:');
  table([['arrives', 'amount', 'balance', 'outcome'], ...naive.rows]);

  say("This ledger goes by the account's own numbers, and parks what comes early:");
  table([
    ['arrives', 'amount', 'balance', 'outcome'],
    ...steps.map(({ account }, index) => {
      const arrival = arrivals[index] as EntryView;
      const applied = entries.slice(steps[index - 1]?.account.sequence ?? 0, account.sequence);
      return row(arrival, account.balanceMinor, describeStep(account, applied));
    }),
  ]);

  say(
    `${KEYLESS_ACCOUNT} ends at ${money(balanceMinor)} and ${TWIN_ACCOUNT} at ${money(twin.balanceMinor)}. ` +
      `Arrival order would have given ${money(naive.balanceMinor)}.`,
    'The key keeps events from waiting; the sequence number keeps the balance right.',
  );
}

/** One record at a time, each read by the ledger before the next is sent: every run has the same arrival order. */
async function publishScattered(
  settings: Settings,
  ledger: LedgerClient,
  partitionCount: number,
): Promise<Step[]> {
  // kafkajs also deals keyless records out in turn, but starts at a random partition.
  const records = KEYLESS_EVENTS.map((event, index) => ({ event, partition: index % partitionCount }));
  const inArrivalOrder = [
    ...records.filter(({ partition }) => partition !== SLOW_PARTITION),
    ...records.filter(({ partition }) => partition === SLOW_PARTITION),
  ];

  // The project's own producer always sets the key.
  const producer = createKafka(settings).producer({
    createPartitioner: kafkajs.Partitioners.DefaultPartitioner,
  });
  const steps: Step[] = [];
  try {
    await producer.connect();
    for (const { event, partition } of inArrivalOrder) {
      const messages = [{ partition, value: JSON.stringify(event) }];
      await producer.send({ topic: settings.ACCOUNT_EVENTS_TOPIC, messages });
      await ledger.caughtUp();
      steps.push({ sequence: Number(event.sequence), account: await ledger.balance(KEYLESS_ACCOUNT) });
    }
  } finally {
    await producer.disconnect();
  }
  return steps;
}

/** The ledger's own rule for funds, without its regard for sequence. */
function applyInArrivalOrder(arrivals: readonly EntryView[]): { rows: string[][]; balanceMinor: bigint } {
  const currencies = knownCurrencies();
  let funds = NO_ENTRIES;
  const rows = arrivals.map((entry) => {
    // An entry has all the fields of its event.
    const event = parseEvent(Buffer.from(JSON.stringify(entry)), currencies) as AccountEvent;
    const result = decide(funds, event, undefined, undefined);
    if (typeof result === 'string') return row(entry, funds.balanceMinor, `declined: ${result}`);
    funds = { ...funds, balanceMinor: funds.balanceMinor + result };
    return row(entry, funds.balanceMinor, 'posted');
  });
  return { rows, balanceMinor: funds.balanceMinor };
}

function describeStep({ gap }: BalanceView, applied: readonly EntryView[]): string {
  if (applied.length === 0 && gap) return `parked: waits for #${gap.missingSequence}`;
  return applied
    .map((entry, index) => (index === 0 ? entry.outcome : `then ${numberOf(entry)} ${entry.outcome}`))
    .join(', ');
}

function row(entry: EntryView, balanceMinor: string | bigint, outcome: string): string[] {
  return [`${numberOf(entry)} ${entry.type}`, signedAmount(entry), money(balanceMinor), outcome];
}
