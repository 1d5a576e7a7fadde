import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { runCli } from '../support/cli.ts';
import { scratchTopics } from '../support/scratch-topics.ts';

const { brokers, admin, producer, create } = scratchTopics();
const directory = mkdtempSync(join(tmpdir(), 'backtest-'));
afterAll(() => rmSync(directory, { recursive: true }));

function file(name: string, text: string) {
  writeFileSync(join(directory, name), text);
  return join(directory, name);
}
const rules = file(
  'rules.yaml',
  `rules:
  - { id: second, action: review, when: { type: payment }, count: { within: 1m, above: 1 } }
  - { id: any-login, action: block, shadow: true, when: { type: login } }`,
);
const event = (userId: string, type: string, second: number, eventId?: string) =>
  JSON.stringify({ userId, type, timestamp: 1_700_000_000 + second, eventId });
const EVENTS = [
  event('ana', 'payment', 2, 'p1'),
  event('lone', 'payment', 1),
  event('ana', 'login', 0),
  event('ana', 'payment', 2, 'p1'),
  event('ana', 'withdrawal', 2, 'p1'),
  '{"type":"login"}',
  event('ana', 'payment', 3, 'p2'),
];
const backtest = (flags: string[], variables = {}) =>
  runCli(['risk', 'backtest', '--rules', rules, ...flags], variables);

test.each([
  ['lines', EVENTS.join('\n')],
  ['an array', `[${EVENTS.join(',\n')}]`],
])('replays a file of %s against the shipped rules, with no server', async (name, text) => {
  const { stdout } = await backtest(['--file', file(name, text), '--json']);
  expect(JSON.parse(stdout)).toMatchObject({
    ...{ events: 4, users: 2, invalid: 1, duplicates: 1, conflicts: 1, changed: 2 },
    rules: {
      hits: [
        { id: 'second', hits: 1 },
        { id: 'any-login', shadow: true, hits: 1 },
      ],
    },
    against: { decisions: { allow: 3, review: 0, block: 1 } },
    changes: [
      { from: 'allow', to: 'review', count: 1 },
      { from: 'block', to: 'allow', count: 1 },
    ],
    examples: [
      { at: 'line 2', userId: 'lone', rulesBefore: [{ id: 'no-login' }] },
      { at: 'line 7', eventId: 'p2', rules: [{ observed: { count: 2 } }] },
    ],
    faults: [{ at: 'line 6' }, { at: 'line 5' }],
  });
});

test('compares with RISK_RULES_FILE unless --against names others', async () => {
  const flags = ['--file', file('events', EVENTS.join('\n'))];
  const variables = { RISK_RULES_FILE: rules };
  expect((await backtest(flags, variables)).stdout).toContain('0 decisions would change');
  const against = join(process.cwd(), 'src/risk/shipped-rules.yaml');
  const { stdout } = await backtest([...flags, '--against', against], variables);
  expect(stdout).toContain('lone payment, line 2: block (no-login) to allow');
});

test('replays the topic, merging a user by record time, and leaves no offsets', async () => {
  const topic = await create();
  const now = Date.now();
  const messages = [
    { partition: 0, value: event('ana', 'payment', 1, 'first'), timestamp: `${now - 30}` },
    { partition: 1, value: event('ana', 'payment', 1, 'second'), timestamp: `${now - 20}` },
    { partition: 0, value: event('ana', 'payment', 1, 'third'), timestamp: `${now - 10}` },
    { partition: 1, value: event('ana', 'login', 0) },
    { partition: 1, value: null },
  ];
  await producer.send({ topic, messages });
  const { stdout } = await backtest(['--json'], { KAFKA_BROKERS: brokers, RISK_EVENTS_TOPIC: topic });
  expect(JSON.parse(stdout)).toMatchObject({
    events: 4,
    against: { decisions: { allow: 4 } },
    examples: [{ eventId: 'second' }, { eventId: 'third' }],
    faults: [{ at: 'partition 1 offset 2' }],
  });
  const { groups } = await admin.listGroups();
  for (const { groupId } of groups.filter(({ groupId }) => groupId.startsWith('convoy-ledger-read-')))
    expect(await admin.fetchOffsets({ groupId })).toEqual([]);
});

test.each([
  [[], 'Give --file'],
  [['--file', join(directory, 'missing')], 'Cannot read'],
  [['--file', file('events.csv', 'userId,type\n')], 'must be JSON Lines'],
  [['--against', join(directory, 'missing.yaml')], 'missing.yaml'],
])('refuses %j with no stack trace', async (flags, message) => {
  const { code, stderr } = await backtest(flags);
  expect(code).toBe(1);
  expect(stderr).toContain(message);
  expect(stderr).not.toMatch(/^\s+at /m);
});
