import type { Admin, Kafka } from 'kafkajs';
import { UnavailableError } from '../../kernel/unavailable-error.js';
import { messageOf } from '../../kernel/user-error.js';

const ANSWER_TIMEOUT_MS = 3_000;

/** Where the partitions of a topic end. */
export class LogEnds {
  private readonly admin: Admin;
  private readonly asking = new Map<string, Promise<Map<number, bigint>>>();

  constructor(kafka: Kafka) {
    this.admin = kafka.admin({ retry: { retries: 1 } });
  }

  /** Fails within seconds if Kafka does not answer. */
  of(topic: string): Promise<Map<number, bigint>> {
    return new Promise((resolve, reject) => {
      const fail = (error: unknown): void =>
        reject(new UnavailableError('kafka_unavailable', `Kafka is unavailable: ${messageOf(error)}`));
      const timer = setTimeout(fail, ANSWER_TIMEOUT_MS, 'it does not answer');
      void this.ask(topic)
        .then(resolve, fail)
        .finally(() => clearTimeout(timer));
    });
  }

  /** Never the answer to a question that was already under way. */
  async fresh(topic: string): Promise<Map<number, bigint>> {
    if (this.asking.has(topic)) await this.of(topic);
    return this.of(topic);
  }

  onApplicationShutdown(): Promise<void> {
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
