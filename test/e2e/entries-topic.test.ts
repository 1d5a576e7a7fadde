import kafkajs from 'kafkajs';
import { runCli } from '../support/cli.js';
import { holdLock } from '../support/database-tools.js';
import { credit, debit, range } from '../support/events.js';
import { TestLedger } from '../support/test-ledger.js';
import { readTopic } from '../support/topic-reader.js';
import { eventually } from '../support/wait.js';

let ledger: TestLedger;
let ENTRIES_TOPIC: string;
let reader: Awaited<ReturnType<typeof readTopic>>;

beforeEach(async () => {
  ledger = await TestLedger.create();
  ENTRIES_TOPIC = `${ledger.name}.entries`;
  const { stdout } = await runCli(['topics', 'create'], { ...ledger.variables, ENTRIES_TOPIC });
  expect(stdout).toContain(`${ENTRIES_TOPIC}: created`);
  reader = await readTopic(ledger.kafka, ENTRIES_TOPIC);
});
afterEach(() => Promise.all([reader.close(), ledger.close()]));

test('each entry is announced as the API shows it, and one that never commits is not', async () => {
  const instance = await ledger.start({ ENTRIES_TOPIC });
  // The quarantine is written last, after the entries and their announcements.
  const lock = await holdLock(ledger, 'LOCK quarantined_records IN SHARE MODE');
  await ledger.publish([
    debit('é', 2, 500, { metadata: { a: '\u001e' } }),
    credit('é', 1, 100, { eventId: 'a"b', reference: 'c\\d\n' }),
    { accountId: 'é' },
  ]);
  await ledger.sql('SELECT pg_terminate_backend($1)', [await lock.waiter()]);
  await lock.release();

  await reader.distinct(2);
  await eventually(async () => (await ledger.sql('SELECT FROM outbox')).length === 0);

  const entries = await instance.entries('é');
  expect(entries.map(({ outcome }) => outcome)).toEqual(['posted', 'declined']);
  expect(await reader.distinct(2)).toMatchObject(entries.map((value) => ({ key: 'é', value })));
});

test('while Kafka refuses them the ledger goes on, and another instance announces them in order', async () => {
  const limitRecords = (bytes: number) =>
    ledger.admin.alterConfigs({
      validateOnly: false,
      resources: [
        {
          type: kafkajs.ConfigResourceTypes.TOPIC,
          name: ENTRIES_TOPIC,
          configEntries: [{ name: 'max.message.bytes', value: String(bytes) }],
        },
      ],
    });
  const first = await ledger.start({ ENTRIES_TOPIC });
  await limitRecords(1);
  await ledger.publish(range(1, 12_000).map((sequence) => credit('a', sequence, 1)));
  await first.balance('a', 12_000);
  await first.prints(/Sending to \S+ failed/);
  await first.stop('SIGKILL');
  expect(reader.records).toEqual([]);

  await limitRecords(2 ** 20);
  ledger.spawn({ ENTRIES_TOPIC });

  expect((await reader.distinct(12_000)).map(({ value }) => value.sequence)).toEqual(range(1, 12_000));
});
