import { CompressionTypes } from 'kafkajs';
import { Cli, runCli } from '../support/cli.ts';
import { range } from '../support/events.ts';
import { scratchTopics } from '../support/scratch-topics.ts';
import { eventually } from '../support/wait.ts';

const { brokers, admin, producer, transactional, create } = scratchTopics();
const LOAD = '--produce-rate 5000 --consume-rate 8000';
const RATES = `${LOAD} --partition-write-rate 1000 --partition-read-rate 1000`;

const run = (line: string, variables = {}) => runCli(['partitions', ...line.split(' ')], variables);
async function reportOf(line: string) {
  const { code, stdout, stderr } = await run(`${line} --json`, { KAFKA_BROKERS: brokers });
  expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
  return JSON.parse(stdout);
}
const many = (count: number, message: object) => range(1, count).map(() => ({ value: 'x', ...message }));
const measuring = async () => (await admin.listTopics()).filter((name) => name.includes('-measure-'));

test('plan needs no Kafka', async () => {
  const { stdout } = await run(`plan ${RATES} --current 5`);
  expect(stdout).toMatch(/^10 partitions/);
  expect(stdout).toContain('from 5 to 10 remaps 50.0%');
});

test.each([
  [`plan ${LOAD}`, 'or --measure'],
  [`plan ${LOAD} --partition-read-rate 0`, 'must be above 0'],
  ['skew --topic never-made', 'Kafka has no topic never-made'],
])('%s is refused', async (line, message) => {
  const { code, stderr } = await run(line, { KAFKA_BROKERS: brokers });
  expect(code).toBe(1);
  expect(stderr).toContain(message);
  expect(stderr).not.toMatch(/^\s+at /m);
});

test('plan measures on a topic that it deletes, and counts the keys that another client would move', async () => {
  const [topic, wider] = [await create(3), await create(10)];
  const messages = range(1, 40).map((n) => ({ key: `user-${n}`, value: 'x' }));
  const partitionOf = async (topic: string, message) =>
    (await producer.send({ topic, messages: [message] }))[0].partition;
  let moved = 0;
  for (const message of messages)
    if ((await partitionOf(topic, message)) !== (await partitionOf(wider, message))) moved++;
  const before = await admin.fetchTopicOffsets(topic);

  const plan = await reportOf(`plan ${RATES} --measure --record-bytes 5000 --topic ${topic}`);
  expect(plan.remap).toEqual({
    topic,
    current: 3,
    calculatedShare: 0.9,
    sampledKeys: 40,
    sampledShare: moved / 40,
  });
  expect(plan.measured.writeRate).toBeGreaterThan(1);
  expect(plan.measured.readRate).toBeGreaterThan(1);
  expect(await admin.fetchTopicOffsets(topic)).toEqual(before);
  await eventually(async () => (await measuring()).length === 0);
});

test('a measurement that is interrupted deletes its topic', async () => {
  const cli = new Cli(`partitions plan ${LOAD} --measure`.split(' '), { KAFKA_BROKERS: brokers });
  await eventually(async () => (await measuring()).length > 0);
  expect(await cli.stop('SIGINT')).toBe(1);
  expect(cli.stderr).toBe('The measurement was stopped.\n');
  await eventually(async () => (await measuring()).length === 0);
});

test('skew counts committed records, and ends at a marker, an open transaction and an empty partition', async () => {
  const topic = await create();
  const messages = [...many(6, { key: 'hot\u001b[2J', partition: 0 }), ...many(2, { partition: 1 })];
  await producer.send({ topic, messages, compression: CompressionTypes.GZIP });
  await transactional.connect();
  const begin = async (key: string, partition: number) => {
    const transaction = await transactional.transaction();
    await transaction.send({ topic, messages: many(2, { key, partition }) });
    return transaction;
  };
  await (await begin('committed', 0)).commit();
  await (await begin('aborted', 0)).abort();
  const open = await begin('open', 1);

  const skew = await reportOf(`skew --topic ${topic}`);
  expect(skew).toMatchObject({ records: 10, keys: 2, keyless: { records: 2, share: 0.2 } });
  expect(skew.partitions.map(({ records }) => records)).toEqual([8, 2, 0]);
  expect(skew.hottestKeys[0]).toEqual({ key: 'hot\u001b[2J', records: 6, share: 0.6, partitions: [0] });
  const { stdout } = await run('skew', { KAFKA_BROKERS: brokers, ACCOUNT_EVENTS_TOPIC: topic });
  expect(stdout).toContain('hot\\u001b[2J');
  await open.abort();
});

test('a sample starts at one moment in every partition', async () => {
  const topic = await create();
  const old = many(500, { key: 'old', partition: 1, timestamp: String(Date.now() - 3_600_000) });
  const recent = [...many(180, { key: 'a', partition: 0 }), ...many(20, { key: 'b', partition: 1 })];
  await producer.send({ topic, messages: [...old, ...recent] });
  const skew = await reportOf(`skew --topic ${topic} --sample 100`);
  expect(skew.partitions.map(({ records }) => records)).toEqual([90, 10, 0]);
  expect(skew.hottestKeys.map(({ key }) => key)).toEqual(['a', 'b']);
});
