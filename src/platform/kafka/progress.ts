import type { Admin, Kafka } from 'kafkajs';
import { UnavailableError } from '../../kernel/unavailable-error.js';
import { messageOf } from '../../kernel/user-error.js';
import type { Positions } from './positions.js';
import type { Subscription } from './subscription.js';

const ANSWER_TIMEOUT_MS = 3_000;

export interface PartitionProgress {
  readonly partition: number;
  readonly nextOffset: bigint;
  readonly endOffset: bigint;
  readonly lag: bigint;
}

/** How far a whole group is behind its topic, whichever instance is asked. */
export class Progress {
  private readonly admin: Admin;
  private readonly asking = new Map<string, Promise<Map<number, bigint>>>();

  constructor(
    kafka: Kafka,
    private readonly positions: Positions,
  ) {
    this.admin = kafka.admin({ retry: { retries: 1 } });
  }

  async of({ groupId, topic }: Subscription): Promise<PartitionProgress[]> {
    const stored = await this.positions.all(groupId, topic);
    const partitions = [...(await this.endOffsets(topic))].map(([partition, endOffset]) => {
      const nextOffset = stored.get(partition)?.nextOffset ?? 0n;
      // A position past the end belongs to a topic that has since been recreated.
      return {
        partition,
        nextOffset,
        endOffset,
        lag: nextOffset > endOffset ? endOffset : endOffset - nextOffset,
      };
    });
    return partitions.sort((a, b) => a.partition - b.partition);
  }

  /** Fails within seconds if Kafka does not answer. */
  endOffsets(topic: string): Promise<Map<number, bigint>> {
    return new Promise((resolve, reject) => {
      const fail = (error: unknown): void =>
        reject(new UnavailableError('kafka_unavailable', `Kafka is unavailable: ${messageOf(error)}`));
      const timer = setTimeout(fail, ANSWER_TIMEOUT_MS, 'it does not answer');
      void this.ask(topic)
        .then(resolve, fail)
        .finally(() => clearTimeout(timer));
    });
  }

  close(): Promise<void> {
    return this.admin.disconnect();
  }

  /** One question at a time, so that none pile up while Kafka hangs. */
  private ask(topic: string): Promise<Map<number, bigint>> {
    const answer =
      this.asking.get(topic) ??
      this.admin
        .connect()
        .then(() => this.admin.fetchTopicOffsets(topic))
        .then((logs) => new Map(logs.map(({ partition, high }) => [partition, BigInt(high)])))
        .finally(() => this.asking.delete(topic));
    this.asking.set(topic, answer);
    return answer;
  }
}
