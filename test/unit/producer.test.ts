import fc from 'fast-check';
import RequestQueue from 'kafkajs/src/network/requestQueue/index.js';
import { javaPartition, murmur2 } from '../../src/platform/kafka/producer/java-partition.js';
import { mendIdleTimer } from '../../src/platform/kafka/mends/idle-timer.js';
import { encodeProduce } from '../../src/platform/kafka/mends/produce-request.js';
import { createProducer, InvalidEventError, type LedgerEvent } from '../../src/producer.js';
import { JAVA_KEYS } from '../support/java-keys.js';

// Never connected to: nothing here gets as far as being sent.
const brokers = ['kafka.invalid:9092'];

describe('partitioning', () => {
  it.each(JAVA_KEYS)('agrees with the Java client on "$key"', ({ key, hash, of3, of7 }) => {
    const bytes = Buffer.from(key);
    expect([murmur2(bytes), javaPartition(bytes, 3), javaPartition(bytes, 7)]).toEqual([hash, of3, of7]);
  });
});

describe('publish', () => {
  const valid = { accountId: 'CC-A', sequence: 1, type: 'credit', amountMinor: 100, currency: 'BRL' };
  const circular: Record<string, unknown> = {};
  circular.self = circular;

  it.each<[string, unknown, (string | null)[]]>([
    ['an unsafe amount', { ...valid, amountMinor: 2 ** 53 }, ['amountMinor']],
    ['an unsafe account number', { ...valid, accountId: 2 ** 60 }, ['accountId']],
    ['a fraction', { ...valid, amountMinor: 1.5 }, ['amountMinor']],
    ['NaN', { ...valid, amountMinor: NaN }, ['amountMinor']],
    ['an amount past 64 bits', { ...valid, amountMinor: 2n ** 63n }, ['amountMinor']],
    ['an invalid Date', { ...valid, occurredAt: new Date(NaN) }, ['occurredAt']],
    ['no number and no eventId', { ...valid, sequence: 'none' }, ['eventId']],
    [
      'several faults',
      { ...valid, sequence: 0, amountMinor: Infinity, currency: 'USDC' },
      ['amountMinor', 'sequence', 'currency'],
    ],
    ['circular metadata', { ...valid, metadata: circular }, [null]],
    ['an array', [valid], [null]],
    ['nothing', undefined, [null]],
  ])('refuses %s', async (_, event, fields) => {
    const error = await createProducer({ brokers })
      .publish(event as LedgerEvent)
      .catch((error) => error);

    expect(error).toBeInstanceOf(InvalidEventError);
    expect((error as InvalidEventError).faults.map(({ field }) => field)).toEqual(fields);
    for (const field of fields) expect(error.message).toContain(field ?? 'the record');
  });
});

describe('createProducer', () => {
  it.each([
    ['brokers', []],
    ['brokers', 'no-port'],
    ['retries', -1],
    ['batchBytes', NaN],
    ['timeoutMs', 5],
    ['timeoutMs', 2 ** 31],
  ])('refuses %s of %p', (name, value) => {
    expect(() => createProducer({ brokers, [name]: value })).toThrow(name);
  });
});

describe('mendIdleTimer', () => {
  let queue: any;

  beforeEach(() => {
    jest.useFakeTimers();
    mendIdleTimer();
    mendIdleTimer();
    queue = new (RequestQueue as any)({ requestTimeout: 1000, logger: { debug: () => undefined } });
  });
  afterEach(() => jest.useRealTimers());

  it('leaves an empty queue with no timer', () => {
    queue.checkPendingRequests();
    expect(jest.getTimerCount()).toBe(0);
  });

  it('still sends a throttled request when its time comes', () => {
    const sendRequest = jest.fn();
    queue.maybeThrottle(100);
    queue.push({ entry: { correlationId: 1 }, expectResponse: true, sendRequest });
    expect(sendRequest).not.toHaveBeenCalled();

    jest.advanceTimersByTime(100);
    expect(sendRequest).toHaveBeenCalledTimes(1);
    expect(jest.getTimerCount()).toBe(0);
  });
});

describe('encodeProduce', () => {
  afterEach(() => jest.restoreAllMocks());

  it("writes the same bytes as kafkajs's encoder", async () => {
    jest.spyOn(Date, 'now').mockReturnValue(1_800_000_000_000);
    const kafkajsRequest = jest.requireActual('kafkajs/src/protocol/requests/produce/v7/request.js');
    // The lengths at which a varint grows by a byte, and others.
    const bytes = fc
      .tuple(fc.oneof(fc.nat(130), fc.constantFrom(0, 63, 64, 8191, 8192)), fc.nat(255))
      .map(([length, fill]) => Buffer.alloc(length, fill));
    const partition = fc.record({
      partition: fc.nat(),
      firstSequence: fc.nat(),
      messages: fc.array(fc.record({ key: bytes, value: bytes }), {
        minLength: 1,
        maxLength: 80,
        size: 'max',
      }),
    });
    const requests = fc.record({
      acks: fc.constant(-1),
      timeout: fc.nat(),
      producerId: fc.bigInt(0n, 2n ** 63n - 1n),
      producerEpoch: fc.nat(32767),
      topicData: fc.array(
        fc.record({ topic: fc.string(), partitions: fc.array(partition, { maxLength: 3 }) }),
        { maxLength: 2 },
      ),
    });

    await fc.assert(
      fc.asyncProperty(requests, async (request) =>
        (encodeProduce(request) as any).buffer.equals((await kafkajsRequest(request).encode()).buffer),
      ),
    );
  });
});
