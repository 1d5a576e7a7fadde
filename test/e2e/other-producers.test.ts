import { randomUUID } from 'node:crypto';
import { credit, debit, range } from '../support/events.js';
import type { Instance } from '../support/instance.js';
import { JavaClient, type JavaProducer, recordOf } from '../support/java-client.js';
import { kcatProgram, publishWithKcat } from '../support/kcat.js';
import { storedBatches } from '../support/stored-batches.js';
import { TestLedger } from '../support/test-ledger.js';
import { eventually } from '../support/wait.js';

let ledger: TestLedger;
let instance: Instance;
let java: JavaClient;
let plain: JavaProducer;
let transactional: Record<string, JavaProducer>;

// The first run on a machine may install kcat or a JDK.
beforeAll(async () => {
  ledger = await TestLedger.create();
  [instance, java] = await Promise.all([
    ledger.start(),
    JavaClient.start(ledger.servers.kafkaBrokers),
    kcatProgram(),
  ]);
  plain = await java.producer({ 'batch.size': 2 ** 20 });
  transactional = {
    A: await java.transactionalProducer(),
    B: await java.transactionalProducer({ 'compression.type': 'zstd' }),
  };
}, 600_000);
afterAll(() => Promise.all([ledger.close(), java.close()]));

const eventIdsOf = async (accountId: string) =>
  (await instance.entries(accountId)).map(({ eventId }) => eventId);

describe('transactions', () => {
  /**
   * Plays steps such as `A:write B:write A:abort` on one partition, and gives the ids of the committed events
   * in log order. They are unnumbered, so nothing but the abort keeps the others from posting.
   */
  async function play(accountId: string, script: string) {
    const written: string[] = [];
    const aborted: string[] = [];
    const open = new Map<string, string[]>();
    for (const [index, step] of [...script.split(' '), 'plain:write'].entries()) {
      const [name, action] = step.split(':') as [string, 'write' | 'commit' | 'abort'];
      const producer = transactional[name] ?? plain;
      if (action === 'write') {
        if (producer !== plain && !open.has(name)) await producer.begin();
        const ids = [`${name}-${index}-first`, `${name}-${index}-second`];
        const records = ids.map((id) => recordOf(credit(accountId, id, 1), { partition: 0 }));
        await producer.send(ledger.topic, records);
        written.push(...ids);
        open.set(name, [...(open.get(name) ?? []), ...ids]);
      } else {
        await producer[action]();
        if (action === 'abort') aborted.push(...open.get(name)!);
        open.delete(name);
      }
    }
    return written.filter((id) => !aborted.includes(id));
  }

  let sentinels = 0;

  /** Kafka writes a transaction's marker after it has answered. Only then can a later record be read. */
  async function markersRead() {
    await ledger.publish([credit('sentinel', ++sentinels, 1)], { partition: 0 });
    await instance.balance('sentinel', sentinels);
  }

  const overlaps = ['commit', 'abort'].flatMap((a) =>
    ['commit', 'abort'].flatMap((b) => [
      `A:write B:write plain:write A:write A:${a} B:${b}`,
      `A:write B:write plain:write A:write B:${b} A:${a}`,
    ]),
  );

  test.each([
    ...overlaps,
    'A:write B:write B:abort A:abort',
    'A:write A:abort A:write A:commit',
    'B:write A:write A:abort A:write A:commit A:write A:abort B:commit',
  ])('only committed money posts: %s', async (script) => {
    const committed = await play(script, script);
    await markersRead();

    expect(await eventIdsOf(script)).toEqual(committed);
  });

  test('an open transaction holds back what follows it, on its partition only', async () => {
    const { A } = transactional;
    await A!.begin();
    await A!.send(ledger.topic, [recordOf(credit('held', 'open', 1), { partition: 0 })]);
    await plain.send(ledger.topic, [recordOf(credit('held', 'behind', 1), { partition: 0 })]);
    await plain.send(ledger.topic, [recordOf(credit('held', 'beside', 1), { partition: 1 })]);
    expect(await eventually(() => eventIdsOf('held'))).toEqual(['beside']);

    await A!.commit();
    await markersRead();

    expect(await eventIdsOf('held')).toEqual(['beside', 'open', 'behind']);
  });

  test('a key that looks like a marker is only a key', async () => {
    const { A } = transactional;
    for (const ending of ['abort', 'commit'] as const) {
      await A!.begin();
      for (const hex of ['00000000', '00000001', 'ff']) {
        const placing = { partition: 0, key: Buffer.from(hex, 'hex') };
        await A!.send(ledger.topic, [recordOf(credit('zeros', `${ending} ${hex}`, 1), placing)]);
      }
      await A![ending]();
    }
    await markersRead();

    expect(await eventIdsOf('zeros')).toEqual(['commit 00000000', 'commit 00000001', 'commit ff']);
  });

  test.each(['commit', 'abort'] as const)(
    'a log that ends in a marker is read to its end: %s',
    async (ending) => {
      const { A } = transactional;
      await A!.begin();
      const [offset] = await A!.send(ledger.topic, [recordOf(credit('last', ending, 1), { partition: 2 })]);
      await A![ending]();
      const end = String(offset! + 2);

      await eventually(async () => {
        const { partitions } = await instance.get('/v1/status');
        expect(partitions[2]).toEqual({ partition: 2, nextOffset: end, endOffset: end, lag: '0' });
        const [group] = await ledger.admin.fetchOffsets({ groupId: ledger.groupId, topics: [ledger.topic] });
        return group!.partitions.some(({ partition, offset }) => partition === 2 && offset === end);
      });
      expect(await instance.metric(`convoy_ledger_lag{topic="${ledger.topic}"}`)).toBe(0);
    },
  );

  test('a reader that starts in the middle of an aborted transaction posts none of it', async () => {
    const late = await TestLedger.create({ partitions: 1 });
    try {
      const { A } = transactional;
      const write = (producer: JavaProducer, ...ids: string[]) =>
        producer.send(
          late.topic,
          ids.map((id) => recordOf(credit('late', id, 1))),
        );
      await A!.begin();
      await write(A!, 'aborted 0');
      await write(A!, 'aborted 1', 'aborted 2');
      await write(plain, 'plain');
      await write(A!, 'aborted 4');
      await A!.abort();
      await A!.begin();
      await write(A!, 'committed');
      await A!.commit();
      await late.admin.deleteTopicRecords({ topic: late.topic, partitions: [{ partition: 0, offset: '2' }] });

      const reader = await late.start();
      await late.caughtUp();

      expect((await reader.entries('late')).map(({ eventId }) => eventId)).toEqual(['plain', 'committed']);
    } finally {
      await late.close();
    }
  });

  test("librdkafka's transactions post too", async () => {
    const events = [credit('rd-transaction', 1, 100), debit('rd-transaction', 2, 30)];
    await publishWithKcat(ledger, events, { 'transactional.id': randomUUID() });

    expect(await instance.balance('rd-transaction', 2)).toMatchObject({ balanceMinor: '70' });
  });
});

describe.each(['Java', 'librdkafka'])('a batch from %s', (client) => {
  test.each(['none', 'gzip', 'snappy', 'lz4', 'zstd'])('compressed with %s', async (codec) => {
    const accountId = `${client}-${codec}`;
    // Long enough to take several blocks of each codec.
    const events = range(1, 1000).map((n) => credit(accountId, n, n, { reference: randomUUID().repeat(4) }));
    if (client === 'Java') {
      const producer = await java.producer({ 'compression.type': codec, 'batch.size': 2 ** 20 });
      await producer.send(
        ledger.topic,
        events.map((event) => recordOf(event)),
      );
    } else {
      const oneBatch = { 'linger.ms': '60000', 'batch.num.messages': '1000' };
      await publishWithKcat(ledger, events, { 'compression.codec': codec, ...oneBatch });
    }

    expect(await instance.balance(accountId, 1000)).toMatchObject({ balanceMinor: '500500' });
    const entries = await instance.entries(accountId);
    expect(entries.map(({ reference }) => reference)).toEqual(events.map(({ reference }: any) => reference));
    const { partition, offset } = entries[0].source;
    expect(await storedBatches(ledger, partition, offset)).toMatchObject([{ codec, records: 1000 }]);
  });
});

test('an account that Java and librdkafka hash to different partitions has one balance', async () => {
  // Each debit needs the credit before it, and all the debits come first.
  const debits = range(1, 50).map((n) => debit('abcd', 2 * n, 70));
  const credits = range(1, 50).map((n) => recordOf(credit('abcd', 2 * n - 1, 100)));
  await publishWithKcat(ledger, debits);
  await plain.send(ledger.topic, credits);

  expect(await instance.balance('abcd', 100)).toMatchObject({ balanceMinor: '1500' });
  const entries = await instance.entries('abcd');
  expect(new Set(entries.map(({ source }) => source.partition)).size).toBe(2);
});

describe('a record that is no event is quarantined with its bytes, and its batch goes on', () => {
  const json = (fields: object) => JSON.stringify({ ...credit('victim', 'bad', 1), ...fields });

  test.each<[string, string | Buffer | null]>([
    ['a null value', null],
    ['an empty value', ''],
    ['Latin-1', Buffer.from(json({ reference: 'ação' }), 'latin1')],
    ['UTF-16', Buffer.from(json({}), 'utf16le')],
    ['Avro, framed for a schema registry', Buffer.from('00000000070843432d4102c09a0c0642524c', 'hex')],
    ['a raw NUL', json({ reference: '#' }).replace('#', '\0')],
    ['an escaped NUL in a key of the metadata', json({ metadata: { 'a\u0000': 1 } })],
    ['half a surrogate pair deep in the metadata', json({ metadata: { a: [{ b: '\udc00' }] } })],
    ...['accountId', 'eventId', 'type', 'currency', 'reference', 'occurredAt'].flatMap(
      (field): [string, string][] => [
        [`an escaped NUL in ${field}`, json({ [field]: 'a\u0000' })],
        [`half a surrogate pair in ${field}`, json({ [field]: 'a\ud800' })],
      ],
    ),
  ])('%s', async (name, value) => {
    const key = Buffer.from('00ff', 'hex');
    const [, offset] = await plain.send(ledger.topic, [
      recordOf(credit(name, 1, 100), { partition: 1 }),
      { key, value, partition: 1 },
      recordOf(debit(name, 2, 30), { partition: 1 }),
    ]);

    expect(await instance.balance(name, 2)).toMatchObject({ balanceMinor: '70' });
    expect((await instance.list('/v1/quarantine')).at(-1)).toMatchObject({
      reason: 'invalid',
      source: { partition: 1, offset: String(offset) },
      keyBase64: key.toString('base64'),
      valueBase64: value === null ? null : Buffer.from(value).toString('base64'),
    });
  });
});

test('NUL and half a surrogate pair do no harm in a field that is not kept', async () => {
  await plain.send(ledger.topic, [recordOf(credit('odd', 1, 5, { 'unknown\u0000': '\ud800' }))]);

  expect(await instance.balance('odd', 1)).toMatchObject({ balanceMinor: '5' });
});

test('ids and amounts past 2^53 stay exact, and are added as numbers', async () => {
  const big = '9007199254740993';
  const event = (eventId: string) => ({
    key: big,
    value: `{"accountId":${big},"sequence":"none","eventId":${eventId},"type":"credit","amountMinor":${big},"currency":"BRL"}`,
  });
  // As doubles the two ids are equal. In separate batches, the first balance comes back from the database.
  for (const eventId of [big, '9007199254740992']) {
    await plain.send(ledger.topic, [event(eventId)]);
    await ledger.caughtUp();
  }

  expect(await instance.entries(big)).toMatchObject([
    { eventId: big, amountMinor: big, balanceAfterMinor: big },
    { eventId: '9007199254740992', amountMinor: big, balanceAfterMinor: '18014398509481986' },
  ]);
});

test('headers of any shape are passed over', async () => {
  const headers = [
    { name: 'traceparent', value: '00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01' },
    { name: 'repeated', value: null },
    { name: 'repeated', value: '' },
    { name: '', value: Buffer.alloc(20_000, 0xff) },
  ];
  const records = range(1, 3).map((n) => recordOf(credit('headers', n, n), { headers }));
  await plain.send(ledger.topic, records);

  expect(await instance.balance('headers', 3)).toMatchObject({ balanceMinor: '6' });
});
