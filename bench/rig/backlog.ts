import { setImmediate as nextTurn } from 'node:timers/promises';
import { OrderedProducer } from '../../src/platform/kafka/producer/ordered-producer.js';
import { Fold } from '../workload/fold.js';
import { Workload, type WorkloadShape } from '../workload/workload.js';
import { connectPlainProducer } from './kafka.js';
import type { Rig } from './rig.js';
import type { Topic } from './topic.js';

/** About 130 KB, or 45 KB for each of three partitions: what a busy producer with a short linger sends. */
const EVENTS_PER_REQUEST = 600;

type Keyed = { readonly accountId: string } | { readonly userId: string };
const keyOf = (event: Keyed): string => ('accountId' in event ? event.accountId : event.userId);

export type Placement = 'by key' | 'round-robin without keys' | 'first partition';

export interface BacklogShape extends WorkloadShape {
  readonly events: number;
  readonly partitions?: number;
  readonly placement?: Placement;
}

/** A topic that is published once and read by many runs, each with a consumer group of its own. */
export interface Backlog extends AsyncDisposable {
  readonly shape: BacklogShape;
  readonly topic: Topic;
  readonly expected: Fold;
}

export async function publishBacklog(rig: Rig, differences: Partial<BacklogShape> = {}): Promise<Backlog> {
  const { seed, events, accounts } = rig.sizes;
  const shape = { seed, events, accounts, ...differences };
  const topic = await rig.createTopic(shape.partitions);
  const expected = new Fold();
  await publish(rig, topic, expected.passing(new Workload(shape).take(shape.events)), shape.placement);
  return { shape, topic, expected, [Symbol.asyncDispose]: () => topic[Symbol.asyncDispose]() };
}

export async function publish(
  rig: Rig,
  topic: Topic,
  events: Iterable<Keyed>,
  placement: Placement = 'by key',
): Promise<void> {
  await using sender =
    placement === 'by key' ? keyedSender(rig, topic) : await placingSender(rig, topic, placement);
  let inFlight: Promise<unknown> | undefined;
  for (const request of inRequests(events)) {
    await inFlight;
    inFlight = sender.send(request);
    // Lets the request leave, so that the broker flushes it while the next is being generated.
    await nextTurn();
  }
  await inFlight;
}

interface Sender extends AsyncDisposable {
  send(events: readonly Keyed[]): Promise<unknown>;
}

/** Several times faster than kafkajs, but it only places by key. */
function keyedSender(rig: Rig, topic: Topic): Sender {
  const producer = new OrderedProducer(rig.kafka, { timeoutMs: 60_000 });
  const sendOne = (event: Keyed) =>
    producer.send(topic.name, keyOf(event), Buffer.from(JSON.stringify(event)));
  return {
    send: (events) => Promise.all(events.map(sendOne)),
    [Symbol.asyncDispose]: () => producer.close(),
  };
}

async function placingSender(rig: Rig, topic: Topic, placement: Placement): Promise<Sender> {
  const producer = await connectPlainProducer(rig.kafka);
  let sent = 0;
  const messageOf = (event: Keyed) => ({
    value: JSON.stringify(event),
    ...(placement === 'first partition'
      ? { key: keyOf(event), partition: 0 }
      : { key: null, partition: sent++ % topic.partitions }),
  });
  return {
    send: (events) => producer.send({ topic: topic.name, messages: events.map(messageOf) }),
    [Symbol.asyncDispose]: () => producer.disconnect(),
  };
}

function* inRequests(events: Iterable<Keyed>): Generator<Keyed[]> {
  let request: Keyed[] = [];
  for (const event of events) {
    if (request.push(event) < EVENTS_PER_REQUEST) continue;
    yield request;
    request = [];
  }
  if (request.length > 0) yield request;
}
