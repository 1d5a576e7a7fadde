import { hostname } from 'node:os';
import kafkajs, { type Admin, type Kafka, type PartitionAssigner } from 'kafkajs';
import type { Subscription } from './subscription.js';

const { MemberAssignment, MemberMetadata } = kafkajs.AssignerProtocol;
const ANSWER_TIMEOUT_MS = 3_000;

/** kafkajs's own assigner. A member also leaves its name with the broker, which knows it only by its address. */
export const namingAssigner: PartitionAssigner = (context) => {
  const assigner = kafkajs.PartitionAssigners.roundRobin(context);
  const userData = Buffer.from(`${hostname()}:${process.pid}`);
  return {
    ...assigner,
    protocol: ({ topics }) => ({
      name: assigner.name,
      metadata: MemberMetadata.encode({ version: assigner.version, topics, userData }),
    }),
  };
};

/** Which instance reads each partition. It is only for show, so what Kafka does not say in time is left out. */
export class Owners {
  private readonly admin: Admin;

  constructor(kafka: Kafka) {
    this.admin = kafka.admin({ retry: { retries: 0 } });
  }

  async of({ groupId, topic }: Subscription): Promise<Map<number, string>> {
    const described = await this.ask(() => this.admin.describeGroups([groupId]));
    const members = described?.groups[0]?.members ?? [];
    return new Map(
      members.flatMap(({ memberAssignment, memberMetadata, clientHost }) => {
        // Both are empty during a rebalance.
        if (memberAssignment.length === 0 || memberMetadata.length === 0) return [];
        const name = MemberMetadata.decode(memberMetadata)?.userData.toString() || clientHost;
        const partitions = MemberAssignment.decode(memberAssignment)?.assignment[topic] ?? [];
        return partitions.map((partition) => [partition, name] as const);
      }),
    );
  }

  async lacksTopic({ topic }: Subscription): Promise<boolean> {
    return (await this.ask(() => this.admin.listTopics()))?.includes(topic) === false;
  }

  onApplicationShutdown(): Promise<void> {
    return this.admin.disconnect();
  }

  private ask<T>(question: () => Promise<T>): Promise<T | null> {
    return new Promise((resolve) => {
      const timer = setTimeout(resolve, ANSWER_TIMEOUT_MS, null);
      void this.admin
        .connect()
        .then(question)
        .then(resolve, () => resolve(null))
        .finally(() => clearTimeout(timer));
    });
  }
}
