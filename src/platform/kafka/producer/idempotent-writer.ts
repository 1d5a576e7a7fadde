import { setTimeout as delay } from 'node:timers/promises';
import type { Kafka } from 'kafkajs';
import type { Source } from '../../../kernel/records.js';
import { messageOf } from '../../../kernel/user-error.js';
import { javaPartition } from './java-partition.js';
import type { BrokerLink } from '../mends/broker-link.js';
import type { ProducerId } from '../mends/produce-request.js';
import { NotAcknowledgedError } from './not-acknowledged-error.js';
import { ProducerRoutes, topicError } from './producer-routes.js';

const FIRST_BACKOFF_MS = 250;
const MAX_BACKOFF_MS = 1000;
/** A silent connection gets a share of the timeout, which leaves time to try another. */
const SILENT_ATTEMPTS = 3;
const SEQUENCE_LIMIT = 2 ** 31;
const ALL_REPLICAS = -1;
const UNKNOWN_TOPIC_OR_PARTITION = 3;
const NOT_LEADER = 6;
const OUT_OF_ORDER_SEQUENCE = 45;
const UNKNOWN_PRODUCER_ID = 59;

export interface OutgoingRecord {
  readonly topic: string;
  readonly key: Buffer;
  readonly value: Buffer;
  /** In place of the key's own. */
  readonly partition?: number;
  acknowledge(source: Source): void;
}

/** The numbering by which Kafka knows a repeat. It moves on only with an acknowledgement. */
interface Numbering {
  readonly id: ProducerId;
  next: number;
}

/** One partition's share of a write. It never changes, so a retry is the same batch under the same number. */
interface Share {
  readonly topic: string;
  readonly partition: number;
  readonly records: OutgoingRecord[];
}

interface Write {
  readonly records: readonly OutgoingRecord[];
  unacknowledged?: Set<Share>;
  /** Set when a request fails, as opposed to there being no connection or leader to send it to. */
  usedRetry: boolean;
}

/** Writes one set of records at a time, each at most once however often it has to be sent. */
export class IdempotentWriter {
  private readonly routes: ProducerRoutes;
  private readonly attemptMs: number;
  private readonly numberings = new Map<string, Numbering>();
  private id: ProducerId | undefined;

  constructor(
    kafka: Kafka,
    private readonly retries: number,
    private readonly timeoutMs: number,
  ) {
    this.routes = new ProducerRoutes(kafka);
    this.attemptMs = Math.ceil(timeoutMs / SILENT_ATTEMPTS);
  }

  /** Acknowledges every record, or throws NotAcknowledgedError by `deadline` (on the clock of `performance.now`). */
  async write(records: readonly OutgoingRecord[], deadline: number): Promise<void> {
    const write: Write = { records, usedRetry: false };
    let retriesLeft = this.retries;
    for (let backoffMs = FIRST_BACKOFF_MS; ; backoffMs = Math.min(backoffMs * 2, MAX_BACKOFF_MS)) {
      try {
        await this.attemptUntil(write, Math.min(deadline, performance.now() + this.attemptMs));
        return;
      } catch (cause) {
        this.routes.reset('a request failed');
        const { retriable, code } = cause as { retriable?: boolean; code?: unknown };
        if (write.usedRetry || code === UNKNOWN_TOPIC_OR_PARTITION) retriesLeft--;
        const isFinal = !retriable || retriesLeft < 0;
        if (isFinal || performance.now() + backoffMs >= deadline) {
          // Kafka may hold what was sent. Under the same numbers, it would take the next records for a repeat.
          this.id = undefined;
          this.numberings.clear();
          throw isFinal
            ? new NotAcknowledgedError('failed', messageOf(cause), { cause })
            : new NotAcknowledgedError('timeout', `within ${this.timeoutMs} ms; ${messageOf(cause)}`, {
                cause,
              });
        }
      }
      await delay(backoffMs);
    }
  }

  disconnect(): void {
    this.routes.reset('the producer was closed');
  }

  private async attemptUntil(write: Write, until: number): Promise<void> {
    const timer = setTimeout(() => this.routes.reset('no reply'), Math.max(1, until - performance.now()));
    try {
      await this.attempt(write);
    } finally {
      clearTimeout(timer);
    }
  }

  private async attempt(write: Write): Promise<void> {
    write.usedRetry = false;
    const id = (this.id ??= await this.newId());
    const shares = (write.unacknowledged ??= await this.divide(write.records));
    for (const topic of new Set([...shares].map(({ topic }) => topic))) await this.routes.learn(topic);

    const errors: unknown[] = [];
    const requests: { link: BrokerLink; id: ProducerId; shares: Share[] }[] = [];
    for (const share of shares) {
      const link = this.routes.leaderOf(share.topic, share.partition);
      if (link instanceof Error) {
        errors.push(link);
        continue;
      }
      const numbering = this.numberingOf(share, id);
      const request = requests.find((other) => other.link === link && other.id === numbering.id);
      if (request) request.shares.push(share);
      else requests.push({ link, id: numbering.id, shares: [share] });
    }
    // Every broker's answer is awaited, so that a retry holds only what is still unacknowledged.
    await Promise.all(
      requests.map(({ link, id, shares }) =>
        this.produce(write, link, id, shares).catch((error: unknown) => errors.push(error)),
      ),
    );
    if (errors.length > 0) throw errors[0];
  }

  private async newId(): Promise<ProducerId> {
    const { producerId, producerEpoch } = await this.routes
      .anyBroker()
      .ask((broker) => broker.initProducerId({ transactionTimeout: this.attemptMs }));
    return { producerId, producerEpoch };
  }

  private async divide(records: readonly OutgoingRecord[]): Promise<Set<Share>> {
    const topics = new Map<string, Share[]>();
    for (const record of records) {
      const { topic, key } = record;
      let shares = topics.get(topic);
      if (!shares) {
        const length = await this.routes.learn(topic);
        topics.set(
          topic,
          (shares = Array.from({ length }, (_, partition) => ({ topic, partition, records: [] }))),
        );
      }
      shares[(record.partition ?? javaPartition(key, shares.length)) % shares.length]?.records.push(record);
    }
    return new Set([...topics.values()].flat().filter((share) => share.records.length > 0));
  }

  private async produce(write: Write, link: BrokerLink, id: ProducerId, shares: Share[]): Promise<void> {
    const topicData = [...new Set(shares.map(({ topic }) => topic))].map((topic) => ({
      topic,
      partitions: shares
        .filter((share) => share.topic === topic)
        .map((share) => ({
          partition: share.partition,
          firstSequence: this.numberingOf(share, id).next,
          messages: share.records,
        })),
    }));
    // Failing to connect uses no retry.
    await link.ask(() => undefined);
    const reply = await link
      .ask((broker) => broker.produce({ ...id, acks: ALL_REPLICAS, timeout: this.attemptMs, topicData }))
      .catch((error: unknown) => {
        write.usedRetry = true;
        throw error;
      });

    let failure: Error | undefined;
    for (const share of shares) {
      const answer = reply.topics
        .find(({ topicName }) => topicName === share.topic)
        ?.partitions.find(({ partition }) => partition === share.partition);
      if (answer?.errorCode === 0) {
        this.acknowledge(share, id, BigInt(answer.baseOffset));
        write.unacknowledged?.delete(share);
      } else {
        const code = answer?.errorCode ?? UNKNOWN_TOPIC_OR_PARTITION;
        if (code !== NOT_LEADER) write.usedRetry = true;
        const error = this.refused(share, code);
        failure ??= error;
      }
    }
    if (failure) throw failure;
  }

  private acknowledge(share: Share, id: ProducerId, firstOffset: bigint): void {
    const { topic, partition, records } = share;
    const numbering = this.numberingOf(share, id);
    numbering.next = (numbering.next + records.length) % SEQUENCE_LIMIT;
    let offset = firstOffset;
    for (const record of records) record.acknowledge({ topic, partition, offset: offset++ });
  }

  private refused(share: Share, code: number): Error {
    const error = topicError(share.topic, code);
    if (code !== OUT_OF_ORDER_SEQUENCE && code !== UNKNOWN_PRODUCER_ID) return error;
    // The partition has lost track of this producer and wrote nothing, so it starts over under a new id.
    // The others keep theirs: they may still have to recognise a repeat.
    this.numberings.delete(nameOf(share));
    this.id = undefined;
    return Object.assign(error, { retriable: true });
  }

  private numberingOf(share: Share, idIfNew: ProducerId): Numbering {
    let numbering = this.numberings.get(nameOf(share));
    if (!numbering) this.numberings.set(nameOf(share), (numbering = { id: idIfNew, next: 0 }));
    return numbering;
  }
}

function nameOf({ topic, partition }: Share): string {
  return `${topic}/${partition}`;
}
