import { execFile } from 'node:child_process';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { promisify } from 'node:util';
import { MAX_SEND_BYTES } from '../../src/platform/kafka/producer/ordered-producer.js';
import { createProducer } from '../../src/producer.js';
import { JAVA_KEYS } from '../support/java-keys.js';
import {
  brokers,
  closeAll,
  closedLater,
  createTopic,
  disconnectAdmin,
  inLogOrder,
  isProduce,
  proxiedProducer,
  readTopic,
  send,
} from '../support/producer-rig.js';
import type { TcpProxy } from '../support/tcp-proxy.js';
import { eventually } from '../support/wait.js';

/** Longer than any test may run, so a call that resolves did not wait for it. */
const NEVER = { lingerMs: 3_600_000, timeoutMs: 7_200_000 };

afterEach(closeAll);
afterAll(disconnectAdmin);

function watchRequests(proxy: TcpProxy): number[] {
  const sizes: number[] = [];
  proxy.onRequest = (chunk) => {
    if (isProduce(chunk)) sizes.push(chunk.readInt32BE(0));
    return 'pass';
  };
  return sizes;
}

describe('OrderedProducer', () => {
  it('keeps the order of concurrent calls to two topics, and returns the real offsets', async () => {
    const topics = [await createTopic(), await createTopic(1)];
    const { producer, logged } = await proxiedProducer({ batchBytes: 500 });
    const calls = [];
    for (let index = 0; index < 5000; index++) {
      calls.push(send(producer, topics[index % 2] as string, `key-${index % 17}`, String(index)));
      if (index % 37 === 0) await nextTurn();
    }
    const sent = await Promise.all(calls);

    for (const topic of topics) {
      const inCallOrder = sent.filter((record) => record.topic === topic);
      expect(await readTopic(topic)).toEqual(inCallOrder.toSorted((a, b) => a.partition - b.partition));
    }
    expect(logged).toEqual([]);
  });

  it('sends many records under one promise, in order, and frees their room', async () => {
    const topic = await createTopic(1);
    const { producer } = await proxiedProducer({ maxPendingBytes: 2_000_000 });
    const values = Array.from({ length: 150 }, (_, index) => String(index).padEnd(10_000));
    const records = values.map((value) => ({ key: Buffer.from('a'), value: Buffer.from(value) }));

    await producer.sendAll(topic, records);
    await expect(producer.sendAll(topic, [...records, ...records])).rejects.toMatchObject({
      reason: 'overloaded',
    });
    await producer.sendAll(topic, records);

    expect((await readTopic(topic)).map(({ value }) => value)).toEqual([...values, ...values]);
  });

  it('partitions as the Java client does', async () => {
    const topic = await createTopic(7);
    const { producer } = await proxiedProducer();
    const sent = await Promise.all(JAVA_KEYS.map(({ key }) => send(producer, topic, key, 'x')));

    expect(sent.map(({ partition }) => partition)).toEqual(JAVA_KEYS.map(({ of7 }) => of7));
    expect(await readTopic(topic)).toEqual(inLogOrder(sent));
  });

  it('holds calls back until batchBytes are waiting', async () => {
    const topic = await createTopic(1);
    const { producer, proxy } = await proxiedProducer({ ...NEVER, batchBytes: 1000 });
    await producer.connect();
    const requests = watchRequests(proxy);

    const first = send(producer, topic, 'a', 'x'.repeat(600));
    expect(await readTopic(topic)).toEqual([]);
    await Promise.all([first, send(producer, topic, 'a', 'x'.repeat(600))]);
    expect(requests).toHaveLength(1);
  });

  it.each([0, 20])('sends less than batchBytes, in one request, with lingerMs %i', async (lingerMs) => {
    const topic = await createTopic();
    const { producer, proxy } = await proxiedProducer({ lingerMs });
    const requests = watchRequests(proxy);

    const first = send(producer, topic, 'CC-A', '1');
    await Promise.resolve();
    await Promise.all([first, send(producer, topic, 'CC-B', '2')]);
    expect(requests).toHaveLength(1);
  });

  it("splits a backlog to fit the broker's limit, and refuses only a record that never could", async () => {
    const topic = await createTopic(1);
    const { producer, proxy } = await proxiedProducer();
    const requests = watchRequests(proxy);

    const calls = Array.from({ length: 300 }, () => producer.send(topic, 'a', Buffer.alloc(10_000, 'x')));
    const tooLarge = producer.send(topic, 'a', Buffer.alloc(MAX_SEND_BYTES, 'x'));
    calls.push(producer.send(topic, 'a', Buffer.alloc(MAX_SEND_BYTES - 1, 'x')));

    await expect(tooLarge).rejects.toThrow(RangeError);
    expect((await Promise.all(calls)).map(({ offset }) => Number(offset))).toEqual([...calls.keys()]);
    expect(Math.max(...requests)).toBeLessThan(1024 * 1024);
  });

  it('refuses calls past maxPendingBytes, until earlier ones are acknowledged', async () => {
    const topic = await createTopic(1);
    const { producer } = await proxiedProducer({ maxPendingBytes: 1000 });
    const value = Buffer.alloc(600);

    const first = producer.send(topic, 'a', value);
    await expect(producer.send(topic, 'a', value)).rejects.toMatchObject({ reason: 'overloaded' });
    await expect(producer.send(topic, 'a', Buffer.alloc(0))).rejects.toMatchObject({ reason: 'overloaded' });
    await first;
    expect((await producer.send(topic, 'a', value)).offset).toBe(1n);
  });

  it('flushes on close, disconnects, and then refuses calls', async () => {
    const topic = await createTopic();
    const { producer, proxy } = await proxiedProducer(NEVER);

    const waiting = send(producer, topic, 'a', '1');
    await Promise.all([producer.close(), producer.close()]);

    expect(await readTopic(topic)).toEqual([await waiting]);
    await expect(send(producer, topic, 'a', '2')).rejects.toMatchObject({ reason: 'closed' });
    await eventually(() => proxy.openConnections === 0);
  });
});

describe('convoy-ledger/producer', () => {
  it('publishes exact amounts and times, keyed by account, and nothing invalid', async () => {
    const topic = await createTopic();
    const producer = closedLater(createProducer({ brokers, topic, extraCurrencies: { USDC: 6 } }));
    const event = { accountId: 42, sequence: 1, type: 'credit', currency: 'USDC' } as const;

    await expect(producer.publish({ ...event, amountMinor: 2 ** 53 })).rejects.toThrow('amountMinor');
    const source = await producer.publish({
      ...event,
      amountMinor: 2n ** 63n - 1n,
      occurredAt: new Date('2027-01-02T10:00:00Z'),
      metadata: { order: 2n ** 60n },
    });

    const value = JSON.stringify({
      ...event,
      amountMinor: '9223372036854775807',
      occurredAt: '2027-01-02T10:00:00.000Z',
      metadata: { order: '1152921504606846976' },
    });
    expect(await readTopic(topic)).toEqual([{ ...source, key: '42', value }]);
  });

  it('as built, loads no Nest, TypeORM or pg, prints nothing, and leaves nothing running', async () => {
    // Seen from outside jest, which has a module loader of its own.
    const refuseHeavy = `export function resolve(name, context, next) {
      if (/^(@nestjs\\/|typeorm|pg|fastify)/.test(name)) throw new Error('Loaded ' + name);
      return next(name, context);
    }`;
    const script = `
      import { register } from 'node:module';
      register(${JSON.stringify(`data:text/javascript,${encodeURIComponent(refuseHeavy)}`)});
      const { createProducer } = await import('convoy-ledger/producer');
      const producer = createProducer(${JSON.stringify({ brokers, topic: await createTopic(), ...NEVER })});
      const published = producer.publish({ accountId: 'CC-A', sequence: 1, type: 'skip' });
      await producer.close();
      console.log((await published).offset);`;

    const output = await promisify(execFile)(process.execPath, ['--input-type=module', '-e', script], {
      env: { ...process.env, FORCE_COLOR: '0' },
      timeout: 100_000,
    });
    expect({ ...output }).toEqual({ stdout: '0n\n', stderr: '' });
  });
});
