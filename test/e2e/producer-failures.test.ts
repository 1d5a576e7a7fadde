import { NotAcknowledgedError } from '../../src/platform/kafka/producer/ordered-producer.js';
import { JAVA_KEYS } from '../support/java-keys.js';
import {
  closeAll,
  createTopic,
  disconnectAdmin,
  inLogOrder,
  isProduce,
  listTopics,
  proxiedProducer,
  readTopic,
  send,
  topicName,
} from '../support/producer-rig.js';
import type { TcpProxy, Verdict } from '../support/tcp-proxy.js';
import { eventually } from '../support/wait.js';

afterEach(closeAll);
afterAll(disconnectAdmin);

const failureOf = (call: Promise<unknown>) =>
  call.then(() => 'acknowledged').catch((error: unknown) => error);
const valuesIn = async (topic: string) => (await readTopic(topic)).map(({ value }) => value);

/** Kafka writes the records, and the producer never hears of it. */
function loseReplies(proxy: TcpProxy, times: number, verdict: Verdict = 'cut'): { count: number } {
  const lost = { count: 0 };
  proxy.onReply = (_, request) => {
    if (!isProduce(request) || lost.count === times) return 'pass';
    lost.count++;
    return verdict;
  };
  return lost;
}

/** Rewrites the real broker's answer for the last partition of a Produce reply. */
function sayNotLeader(reply: Buffer): void {
  const notLeader = 6;
  // After the error code come three 64-bit fields of the partition, and the reply's throttle time.
  reply.writeInt16BE(notLeader, reply.length - (2 + 3 * 8 + 4));
}

describe('OrderedProducer, when things fail', () => {
  it.each(['cut', 'stall'] as const)(
    'writes once, and finds the offsets, after a lost reply (%s)',
    async (how) => {
      const topic = await createTopic();
      const { producer, proxy, logged } = await proxiedProducer({ timeoutMs: 9000 });
      const before = await send(producer, topic, 'CC-A', 'before');
      const lost = loseReplies(proxy, 1, how);

      const calls = ['CC-A', 'CC-B', 'CC-C', 'CC-A'].map((key, index) =>
        send(producer, topic, key, `${index}`),
      );
      await eventually(() => lost.count === 1);
      calls.push(send(producer, topic, 'CC-A', 'behind'));
      const sent = [before, ...(await Promise.all(calls))];

      expect(await readTopic(topic)).toEqual(sent.toSorted((a, b) => a.partition - b.partition));
      expect(logged).toEqual([]);
    },
  );

  it('gives up after its retries, fails what waits behind, and does not lose the next record as a repeat', async () => {
    const topic = await createTopic(1);
    const { producer, proxy } = await proxiedProducer({ timeoutMs: 100_000 });
    const lost = loseReplies(proxy, Infinity);
    let behind: Promise<unknown> | undefined;
    proxy.onRequest = (chunk) => {
      if (isProduce(chunk)) behind ??= failureOf(send(producer, topic, 'a', 'behind'));
      return 'pass';
    };

    const failure = await failureOf(send(producer, topic, 'a', 'unknown'));
    expect(failure).toBeInstanceOf(NotAcknowledgedError);
    expect(failure).toMatchObject({ code: 'not_acknowledged', reason: 'failed' });
    expect(String(failure)).toContain('sending it again is safe');
    expect(await behind).toBe(failure);
    expect(lost.count).toBe(4);

    proxy.restore();
    expect((await send(producer, topic, 'a', 'next')).offset).toBe(1n);
    expect(await valuesIn(topic)).toEqual(['unknown', 'next']);
  });

  it.each(['down', 'stall'] as const)(
    'times out in an outage (%s), lets go, and recovers',
    async (outage) => {
      const topic = await createTopic();
      const { producer, proxy, logged } = await proxiedProducer({ timeoutMs: 4000 });
      const before = await send(producer, topic, 'CC-A', 'before');

      proxy[outage]();
      const during = [send(producer, topic, 'CC-A', 'during'), producer.connect()];
      for (const failure of await Promise.all(during.map(failureOf))) {
        expect(failure).toMatchObject({ code: 'not_acknowledged', reason: 'timeout' });
      }
      await eventually(() => proxy.openConnections === 0);

      proxy.restore();
      const after = await send(producer, topic, 'CC-A', 'after');
      expect(await readTopic(topic)).toEqual([before, after]);
      expect(logged).toEqual([]);
    },
  );

  it('holds every acknowledged record, once and in order, while connections keep breaking', async () => {
    const topic = await createTopic();
    const { producer, proxy } = await proxiedProducer({ retries: 1, lingerMs: 0 });
    let replies = 0;
    // One lost reply is retried; two in a row fail the request.
    proxy.onReply = (_, request) =>
      isProduce(request) && [2, 5, 6].includes(replies++ % 9) ? 'cut' : 'pass';

    let next = 0;
    const outcomes = [];
    for (let round = 0; round < 20; round++) {
      const calls = Array.from({ length: 10 }, () => send(producer, topic, `key-${next % 7}`, `${next++}`));
      outcomes.push(...(await Promise.allSettled(calls)));
    }
    const acknowledged = outcomes.flatMap((outcome) =>
      outcome.status === 'fulfilled' ? [outcome.value] : [],
    );
    const stored = await readTopic(topic);

    expect(acknowledged.length).toBeGreaterThan(0);
    expect(acknowledged.length).toBeLessThan(next);
    expect(stored).toEqual(expect.arrayContaining(acknowledged));
    expect(new Set(stored.map(({ value }) => value)).size).toBe(stored.length);
    expect(stored).toEqual(stored.toSorted((a, b) => a.partition - b.partition || +a.value - +b.value));
  });

  it('needs no retry after its idle connections were closed', async () => {
    const topic = await createTopic(1);
    const { producer, proxy } = await proxiedProducer({ retries: 0 });
    await send(producer, topic, 'a', 'first');

    proxy.cut();
    expect(await valuesIn(topic)).toEqual(['first']);
    expect((await send(producer, topic, 'a', 'second')).offset).toBe(1n);
  });

  it('sends again only the partition whose leader has moved', async () => {
    const topic = await createTopic();
    const { producer, proxy } = await proxiedProducer({ retries: 0 });
    const recordCounts: number[] = [];
    proxy.onReply = (reply, request) => {
      if (!isProduce(request)) return 'pass';
      recordCounts.push(request.toString().split('payload').length - 1);
      if (recordCounts.length === 1) sayNotLeader(reply);
      return 'pass';
    };

    const keys = [0, 1, 2].map((partition) => JAVA_KEYS.find(({ of3 }) => of3 === partition)?.key as string);
    const sent = await Promise.all(keys.map((key) => send(producer, topic, key, 'payload')));
    expect(recordCounts).toEqual([3, 1]);
    expect(await readTopic(topic)).toEqual(inLogOrder(sent));
  });

  it('starts a partition over when the broker has lost track of its numbering', async () => {
    const topic = await createTopic(1);
    const { producer, proxy } = await proxiedProducer();
    await send(producer, topic, 'a', 'kept');
    // The next record goes to a twin topic, so the producer counts one that this partition never saw.
    const twin = await createTopic(1, {}, `${topic.slice(0, -1)}x`);
    proxy.onRequest = (chunk) => rename(chunk, topic, twin);
    proxy.onReply = (chunk) => rename(chunk, twin, topic);
    await send(producer, topic, 'a', 'elsewhere');
    proxy.restore();

    expect((await send(producer, topic, 'a', 'next')).offset).toBe(1n);
    expect(await valuesIn(topic)).toEqual(['kept', 'next']);
  });

  it('names a missing topic, does not create it, and works once it exists', async () => {
    const topic = topicName();
    const { producer, logged } = await proxiedProducer();

    const failure = await failureOf(send(producer, topic, 'a', 'early'));
    expect(failure).toBeInstanceOf(NotAcknowledgedError);
    expect(String(failure)).toContain(topic);
    expect(await listTopics()).not.toContain(topic);

    await createTopic(1, {}, topic);
    expect((await send(producer, topic, 'a', 'late')).offset).toBe(0n);
    expect(logged).toEqual([]);
  });

  it('resolves the calls that Kafka took when it refuses another in the same request', async () => {
    const [strict, roomy] = [await createTopic(1, { 'max.message.bytes': '200' }), await createTopic(1)];
    const { producer } = await proxiedProducer();

    const refused = failureOf(send(producer, strict, 'a', 'x'.repeat(500)));
    const taken = await send(producer, roomy, 'a', 'taken');

    expect(await refused).toMatchObject({ reason: 'failed', cause: { type: 'MESSAGE_TOO_LARGE' } });
    expect(await readTopic(roomy)).toEqual([taken]);
    expect((await send(producer, strict, 'a', 'small')).offset).toBe(0n);
  });
});

function rename(chunk: Buffer, from: string, to: string): Verdict {
  if (chunk.includes(from)) chunk.write(to, chunk.indexOf(from));
  return 'pass';
}
