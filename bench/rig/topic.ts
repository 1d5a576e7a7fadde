import type { Admin } from 'kafkajs';
import { createTopics, LOCAL_TOPIC_SHAPE } from '../../src/platform/kafka/topics.js';

export class Topic implements AsyncDisposable {
  private constructor(
    private readonly admin: Admin,
    readonly name: string,
    readonly partitions: number,
  ) {}

  static async create(admin: Admin, name: string, partitions: number): Promise<Topic> {
    await createTopics(admin, [name], { ...LOCAL_TOPIC_SHAPE, partitions });
    return new Topic(admin, name, partitions);
  }

  async countRecords(): Promise<number> {
    const offsets = await this.admin.fetchTopicOffsets(this.name);
    return offsets.reduce((sum, { high }) => sum + Number(high), 0);
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.admin.deleteTopics({ topics: [this.name], timeout: 30_000 });
  }
}
