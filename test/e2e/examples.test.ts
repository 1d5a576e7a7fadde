import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { javaPartition } from '../../src/platform/kafka/producer/java-partition.js';
import { kafkaClasspath } from '../../src/platform/local-stack/kafka-programs.js';
import type { Instance } from '../support/instance.js';
import { javaWithCompiler } from '../support/java-client.js';
import { TestLedger } from '../support/test-ledger.js';
import { readTopic } from '../support/topic-reader.js';

const PARTITIONS = 7;

let ledger: TestLedger;
let api: Instance;
let reader: Awaited<ReturnType<typeof readTopic>>;
let commands: Record<string, string[]>;

// The first run on a machine may install a JDK.
beforeAll(async () => {
  ledger = await TestLedger.create({ partitions: PARTITIONS });
  [api, reader] = await Promise.all([ledger.start(), readTopic(ledger.kafka, ledger.topic)]);
  commands = {
    Node: [process.execPath, 'examples/producers/publish.mjs'],
    Java: [await javaWithCompiler(), '-cp', await kafkaClasspath(), 'examples/producers/Publish.java'],
  };
}, 600_000);
afterAll(() => Promise.all([reader.close(), ledger.close()]));

test.each(['Node', 'Java'])('the %s example moves a balance, keyed by its account', async (language) => {
  const accountId = `${language} "1"`;
  const [program, ...args] = commands[language]!;
  const before = reader.records.length;

  const { stdout } = await promisify(execFile)(program!, [...args, accountId], {
    env: { ...process.env, ...ledger.variables },
  });

  expect(await api.balance(accountId, 2)).toMatchObject({ balanceMinor: '30000', currency: 'BRL' });
  const partition = javaPartition(Buffer.from(accountId), PARTITIONS);
  for (const { source } of await api.entries(accountId)) {
    expect(stdout).toContain(`partition ${partition}, offset ${source.offset}\n`);
  }
  expect((await reader.distinct(before + 2)).slice(before).map(({ key }) => key)).toEqual([
    accountId,
    accountId,
  ]);
});
