import kafkajs, { type Producer } from 'kafkajs';
import { javaPartition } from '../../../src/platform/kafka/producer/java-partition.js';
import type { Rig } from '../rig/rig.js';
import { valueOf } from './account-script.js';
import { Receipts } from './receipts.js';
import type { Outgoing, Workload } from './workload.js';

/** Keeps a request under the broker's limit, even if all of it goes to one partition. */
const EVENTS_PER_SEND = 4_000;

/** Sends the workload as a careless sender would: with plain kafkajs, no idempotence, and again on any error. */
export class Publisher {
  readonly receipts = new Receipts();
  partitions = 3;
  eventsAcknowledged = 0;
  private producer: Producer;
  private keyless = 0;

  constructor(
    private readonly rig: Rig,
    readonly workload: Workload,
  ) {
    this.producer = this.newProducer();
  }

  /** Resolves once Kafka has acknowledged every record that goes with this many more events. */
  async publish(events: number) {
    for (let left = Math.min(events, this.workload.eventsLeft); left > 0; left -= EVENTS_PER_SEND) {
      const shares = Array.from({ length: this.partitions }, (): Outgoing[] => []);
      for (const outgoing of this.workload.take(Math.min(left, EVENTS_PER_SEND))) {
        shares[this.partitionFor(outgoing.key)]!.push(outgoing);
      }
      await this.deliver(shares);
      this.eventsAcknowledged = this.workload.eventsMade;
    }
  }

  close() {
    return this.producer.disconnect();
  }

  private partitionFor(key: string | null) {
    return key === null ? this.keyless++ % this.partitions : javaPartition(Buffer.from(key), this.partitions);
  }

  private async deliver(shares: Outgoing[][]) {
    const messages = shares.flatMap((share, partition) =>
      share.map(({ key, record }) => ({ partition, key, value: valueOf(record) })),
    );
    if (messages.length === 0) return;
    const filled = shares.filter((share) => share.length > 0).length;
    let failedSends = 0;
    const answers = await this.rig.until('Kafka acknowledges a send', async () => {
      try {
        await this.producer.connect();
        const answers = await this.producer.send({ topic: this.rig.ledger.topic, acks: -1, messages });
        // kafkajs silently leaves out a partition that it does not know or that has no leader.
        if (answers.length !== filled) throw new Error('Some partitions were not written');
        return answers;
      } catch (error) {
        failedSends++;
        await this.producer.disconnect();
        this.producer = this.newProducer();
        throw error;
      }
    });
    for (const { partition, baseOffset } of answers) {
      const records = shares[partition]!.map(({ record }) => record);
      this.receipts.add(records, partition, Number(baseOffset), failedSends);
    }
  }

  /** It retries nothing by itself, so that every possible copy is counted. */
  private newProducer() {
    return this.rig.kafka.client({ retries: 0 }).producer({
      allowAutoTopicCreation: false,
      createPartitioner: kafkajs.Partitioners.DefaultPartitioner,
    });
  }
}
