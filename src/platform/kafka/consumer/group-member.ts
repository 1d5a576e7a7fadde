import { isDeepStrictEqual } from 'node:util';
import type { Admin, Consumer, EachBatchPayload, Kafka } from 'kafkajs';
import type { Logger } from '../../observability/logger.js';
import { coalesce } from '../../coalesce.js';
import { Dispatcher } from './dispatcher.js';
import { Lane, type LaneContext } from './lane.js';
import { fetchLogOffsets } from './log-offsets.js';
import { fetched, mendFetchResponse } from '../mends/fetch-response.js';
import { TopicIds } from '../mends/topic-id.js';
import { OffsetCommitter } from './offset-committer.js';
import { namingAssigner } from '../owners.js';
import { PositionMovedError, type Positions } from '../positions.js';
import type { BatchHandler, Subscription } from '../subscription.js';

const FETCH_BYTES = 4 * 2 ** 20;
const LANE_BUFFER_BYTES = 2 * FETCH_BYTES;
const TOTAL_BUFFER_BYTES = 48 * 2 ** 20;
const AUDIT_INTERVAL_MS = 3_000;
const REBALANCE_TIMEOUT_MS = 30_000;

export interface MemberContext {
  readonly kafka: Kafka;
  readonly positions: Positions;
  readonly logger: Logger;
  readonly sessionTimeoutMs: number;
  readonly maxInflatedBytes: number;
}

/**
 * One life of a kafkajs consumer, from joining its group to a crash or a stop.
 * `eachBatch` only queues, so a slow partition or a stalled database never delays fetches or heartbeats.
 */
export class GroupMember {
  /** Settles with the reason if the consumer dies. */
  readonly death: Promise<Error>;
  private die!: (reason: Error) => void;
  private readonly consumer: Consumer;
  private readonly admin: Admin;
  private readonly topicIds: TopicIds;
  private readonly dispatcher: Dispatcher;
  private readonly committer: OffsetCommitter;
  private readonly laneContext: LaneContext;
  private readonly lanes = new Map<number, Lane>();
  private readonly paused = new Set<number>();
  private joined = false;
  private lastHeartbeatAt = Date.now();
  private auditTimer: NodeJS.Timeout | undefined;

  constructor(
    private readonly subscription: Subscription,
    handler: BatchHandler,
    private readonly context: MemberContext,
  ) {
    mendFetchResponse();
    const { topic, groupId } = subscription;
    this.death = new Promise((resolve) => (this.die = resolve));
    this.admin = context.kafka.admin();
    this.topicIds = new TopicIds(context.kafka);
    this.consumer = context.kafka.consumer({
      groupId,
      partitionAssigners: [namingAssigner],
      allowAutoTopicCreation: false,
      sessionTimeout: context.sessionTimeoutMs,
      rebalanceTimeout: REBALANCE_TIMEOUT_MS,
      heartbeatInterval: 1_000,
      // How soon added partitions are noticed.
      metadataMaxAge: 5_000,
      // How soon a partition that was paused is fetched again. A fetch returns at once when there is a record.
      maxWaitTimeInMs: 250,
      maxBytesPerPartition: FETCH_BYTES,
      maxBytes: 4 * FETCH_BYTES,
      retry: { retries: 4, restartOnFailure: () => Promise.resolve(false) },
    });
    this.committer = new OffsetCommitter(this.consumer, context.logger);
    this.dispatcher = new Dispatcher(handler, {
      taken: () => this.regulateFetching(),
      saved: (span) => this.committer.saved(span),
    });
    this.laneContext = {
      ...context,
      topicId: () => this.topicIds.of(topic),
      offsets: coalesce(async (partitions: readonly number[]) => {
        const offsets = await fetchLogOffsets(this.admin, subscription);
        return partitions.map((partition) => offsets.get(partition) ?? noSuchPartition(partition));
      }),
      fetchFrom: (partition, offset) => this.consumer.seek({ topic, partition, offset: offset.toString() }),
      changed: () => this.regulateFetching(),
    };
  }

  /** Why this member cannot do its work, or null if it can. */
  get trouble(): string | null {
    if (!this.joined) return 'joining the consumer group';
    if (Date.now() - this.lastHeartbeatAt > this.context.sessionTimeoutMs) return 'Kafka does not answer';
    const troubled = [...this.lanes.values()].find(({ trouble }) => trouble !== null);
    return troubled ? `partition ${troubled.of.partition} waits: ${String(troubled.trouble)}` : null;
  }

  async start(): Promise<void> {
    const { consumer } = this;
    consumer.on(consumer.events.CRASH, ({ payload }) => this.die(payload.error));
    consumer.on(consumer.events.HEARTBEAT, () => (this.lastHeartbeatAt = Date.now()));
    consumer.on(consumer.events.GROUP_JOIN, ({ payload }) => {
      this.assign(payload.memberAssignment[this.subscription.topic] ?? []);
    });
    this.auditTimer = setInterval(() => void this.audit(), AUDIT_INTERVAL_MS).unref();

    await Promise.all([this.admin.connect(), consumer.connect()]);
    await consumer.subscribe({ topics: [this.subscription.topic], fromBeginning: true });
    await consumer.run({
      autoCommit: false,
      eachBatchAutoResolve: false,
      eachBatch: (payload) => Promise.resolve(this.receive(payload)),
    });
  }

  /** Finishes the running batches, commits their offsets, and leaves the group. */
  async stop(): Promise<void> {
    clearInterval(this.auditTimer);
    this.consumer.on(this.consumer.events.GROUP_JOIN, () => this.closeLanes());
    this.closeLanes();
    await this.dispatcher.stop();
    await this.committer.flush();
    this.topicIds.close();
    await Promise.allSettled([this.consumer.disconnect(), this.admin.disconnect()]);
  }

  /** Even a partition that stays gets a new lane: another member may have had it in between. */
  private assign(partitions: readonly number[]): void {
    this.closeLanes();
    for (const partition of partitions) {
      this.lanes.set(partition, new Lane({ ...this.subscription, partition }, this.laneContext));
    }
    this.regulateFetching();
    this.joined = true;
    this.lastHeartbeatAt = Date.now();
    this.context.logger.info({ partitions }, 'Joined the consumer group');
  }

  private closeLanes(): void {
    const closing = [...this.lanes.values()];
    this.lanes.clear();
    for (const lane of closing) lane.close();
  }

  private receive(payload: EachBatchPayload): void {
    const { batch } = payload;
    const lane = this.lanes.get(batch.partition);
    const { fromOffset, logBatches } = fetched(batch);
    if (!lane) return this.setPaused(batch.partition, true);
    if (!lane.receive(fromOffset, logBatches)) return;
    // This only moves the next fetch. Nothing is committed until the database has it.
    payload.resolveOffset(batch.lastOffset());
    this.dispatcher.offer(lane);
    this.regulateFetching();
  }

  private regulateFetching(): void {
    let totalBytes = 0;
    for (const lane of this.lanes.values()) totalBytes += lane.queuedBytes;
    for (const [partition, lane] of this.lanes) {
      // Lanes that are stuck may fill the shared room; those that keep up must still be fed.
      const sharedRoom = lane.queuedBytes === 0 ? 2 * TOTAL_BUFFER_BYTES : TOTAL_BUFFER_BYTES;
      const hasRoom = lane.queuedBytes < LANE_BUFFER_BYTES && totalBytes < sharedRoom;
      this.setPaused(partition, !(lane.wantsFetches && hasRoom));
    }
  }

  private setPaused(partition: number, paused: boolean): void {
    if (paused === this.paused.has(partition)) return;
    const partitions = [{ topic: this.subscription.topic, partitions: [partition] }];
    if (paused) this.paused.add(partition);
    else this.paused.delete(partition);
    try {
      if (paused) this.consumer.pause(partitions);
      else this.consumer.resume(partitions);
    } catch (error) {
      // kafkajs refuses once it has begun to crash.
      this.die(error as Error);
    }
  }

  /** Notices what no fetch would show: a hung consumer, a recreated topic, deleted records, a restored database. */
  private async audit(): Promise<void> {
    if (Date.now() - this.lastHeartbeatAt > 3 * REBALANCE_TIMEOUT_MS)
      this.die(new Error('The consumer has hung'));
    // A server that cannot be asked now is asked again next time.
    await Promise.allSettled([this.auditTopic(), this.auditLogStarts(), this.auditPositions()]);
  }

  private async auditTopic(): Promise<void> {
    const topicId = await this.topicIds.of(this.subscription.topic);
    for (const lane of this.lanes.values()) lane.confirmTopic(topicId);
  }

  private async auditLogStarts(): Promise<void> {
    const logs = await fetchLogOffsets(this.admin, this.subscription);
    for (const [partition, { first }] of logs) {
      const lane = this.lanes.get(partition);
      if (lane && !this.dispatcher.isRunning(lane)) lane.confirmLogStart(first);
    }
  }

  private async auditPositions(): Promise<void> {
    const believed = [...this.lanes.values()].map((lane) => ({ lane, position: lane.stored }));
    const stored = await this.context.positions.all(this.subscription.groupId, this.subscription.topic);
    for (const { lane, position } of believed) {
      if (!position || lane.stored !== position || this.dispatcher.isRunning(lane)) continue;
      if (!isDeepStrictEqual(stored.get(lane.of.partition), position)) lane.failed(new PositionMovedError());
    }
  }
}

function noSuchPartition(partition: number): never {
  throw new Error(`Kafka does not list partition ${partition}`);
}
