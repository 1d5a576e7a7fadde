import { setTimeout as delay } from 'node:timers/promises';
import type { GroupPartition, Position, SourceRecord, Span } from '../../../kernel/records.js';
import { UnavailableError } from '../../../kernel/unavailable-error.js';
import { messageOf } from '../../../kernel/user-error.js';
import type { Logger } from '../../observability/logger.js';
import { type LogBatch, UnreadableBatchError } from '../log/log-batch.js';
import { PositionMovedError, type Positions } from '../positions.js';
import { type Quota, RecordQueue } from './record-queue.js';
import { type LogOffsets, startingPoint } from './starting-point.js';

const FIRST_RETRY_MS = 100;
const LONGEST_RETRY_MS = 5_000;

export interface LaneContext {
  readonly positions: Positions;
  readonly logger: Logger;
  readonly maxInflatedBytes: number;
  topicId(): Promise<string>;
  offsets(partition: number): Promise<LogOffsets>;
  /** Makes the next fetch of the partition begin here. */
  fetchFrom(partition: number, offset: bigint): void;
  /** The lane has begun or ceased to want fetches. */
  changed(): void;
}

type Stage =
  | { readonly name: 'finding' | 'closed' }
  | {
      readonly name: 'proving';
      readonly stored: Position;
      readonly ifProven: bigint;
      readonly otherwise: bigint;
    }
  | { readonly name: 'reading'; stored: Position; readonly queue: RecordQueue };

/**
 * One partition's way from the log to the handler. It trusts no seek and no rebalance: whatever does not
 * continue exactly where it stands makes it drop what it holds and find its place again.
 */
export class Lane {
  /** Why the lane is not moving, if it is not. */
  trouble: string | null = null;
  private stage: Stage = { name: 'finding' };
  private retryMs = 0;
  private topicId = '';
  private readonly logger: Logger;

  constructor(
    readonly of: GroupPartition,
    private readonly context: LaneContext,
  ) {
    this.logger = context.logger.child({ partition: of.partition });
    this.restart();
  }

  get wantsFetches(): boolean {
    return this.stage.name === 'proving' || this.stage.name === 'reading';
  }

  get queued(): readonly LogBatch[] {
    return this.stage.name === 'reading' ? this.stage.queue.batches : [];
  }

  get queuedBytes(): number {
    return this.stage.name === 'reading' ? this.stage.queue.bytes : 0;
  }

  /** The position that the lane believes the database to hold. */
  get stored(): Position | undefined {
    return 'stored' in this.stage ? this.stage.stored : undefined;
  }

  /** Checks the lane against the topic's present id. */
  confirmTopic(topicId: string): void {
    if (this.wantsFetches && topicId !== this.topicId) this.restart();
  }

  /** kafkajs jumps over deleted records in silence, and if none follows them no fetch shows the jump. */
  confirmLogStart(first: bigint): void {
    const { stage } = this;
    if (stage.name === 'proving' && stage.stored.nextOffset <= first) this.restart();
    if (stage.name === 'reading' && stage.queue.bytes === 0 && stage.queue.endOffset < first) this.restart();
  }

  /** True if the batches were queued, so that fetching may go on after them. */
  receive(fromOffset: bigint, batches: readonly LogBatch[]): boolean {
    const { stage } = this;
    if (stage.name === 'reading' && fromOffset === stage.queue.endOffset) {
      stage.queue.push(batches);
      return true;
    }
    if (stage.name === 'proving' && fromOffset === stage.stored.nextOffset - 1n) {
      const proven = this.fingerprintOf(batches[0] as LogBatch) === stage.stored.fingerprint;
      if (!proven)
        this.logger.warn('The log is not the one that was read before; replaying it from the beginning');
      this.read(stage.stored, proven ? stage.ifProven : stage.otherwise);
    } else if (this.wantsFetches) {
      this.restart();
    }
    return false;
  }

  /** The next records. Call `saved` or `failed` before taking more. */
  take(quota: Quota): { records: SourceRecord[]; span: Span } {
    if (this.stage.name !== 'reading') throw new Error('The lane has nothing to take');
    const { stored, queue } = this.stage;
    const firstOffset = queue.nextOffset;
    const { records, lastRead } = queue.take(quota);
    const reached = { nextOffset: queue.nextOffset, fingerprint: this.fingerprintOf(lastRead) };
    return { records, span: { ...this.of, firstOffset, stored, reached } };
  }

  saved({ stored, reached }: Span): void {
    // If the lane found its place anew meanwhile, its next transaction checks that against the database.
    if (this.stage.name === 'reading' && this.stage.stored === stored) this.stage.stored = reached;
    this.recover();
  }

  failed(error: unknown): void {
    if (this.stage.name === 'closed') return;
    if (error instanceof PositionMovedError) {
      this.logger.warn(
        'The stored position has moved, by a restore or another instance; going on from there',
      );
      return this.restart();
    }
    const trouble = messageOf(error);
    const expected =
      // kafkajs gives each of its errors this property.
      error instanceof UnavailableError ||
      error instanceof UnreadableBatchError ||
      'retriable' in Object(error);
    if (trouble !== this.trouble)
      this.logger.error(expected ? {} : { err: error }, `The partition waits: ${trouble}`);
    this.trouble = trouble;
    if (error instanceof UnreadableBatchError) return this.close();
    this.retryMs = Math.min(Math.max(2 * this.retryMs, FIRST_RETRY_MS), LONGEST_RETRY_MS);
    this.restart(this.retryMs);
  }

  restart(afterMs = 0): void {
    if (this.stage.name === 'closed') return;
    const finding: Stage = { name: 'finding' };
    this.enter(finding);
    const isCurrent = (): boolean => this.stage === finding;
    delay(afterMs, undefined, { ref: false })
      .then(() => (isCurrent() ? this.findPlace(isCurrent) : undefined))
      .catch((error: unknown) => {
        if (isCurrent()) this.failed(error);
      });
  }

  close(): void {
    this.enter({ name: 'closed' });
  }

  private async findPlace(isCurrent: () => boolean): Promise<void> {
    // In this order, a stored position past the log's end can only mean another log.
    let stored = await this.context.positions.open(this.of);
    const topicId = await this.context.topicId();
    const log = await this.context.offsets(this.of.partition);
    if (stored.nextOffset < log.first) {
      const lost = `${stored.nextOffset} to ${log.first - 1n}`;
      stored = await this.context.positions.passLoss(this.of, stored, log.first);
      this.logger.error(`Kafka deleted offsets ${lost} before they were read`);
    }
    if (!isCurrent()) return;
    this.topicId = topicId;
    if (stored.nextOffset > log.end)
      this.logger.warn('The log is shorter than it was; replaying it from the beginning');

    const { offset, needsProof } = startingPoint(stored, log);
    if (offset === log.end) this.recover();
    if (!needsProof) return this.read(stored, offset);
    this.context.fetchFrom(this.of.partition, stored.nextOffset - 1n);
    this.enter({ name: 'proving', stored, ifProven: offset, otherwise: log.first });
  }

  private read(stored: Position, offset: bigint): void {
    this.context.fetchFrom(this.of.partition, offset);
    this.enter({
      name: 'reading',
      stored,
      queue: new RecordQueue(this.of, offset, this.context.maxInflatedBytes),
    });
  }

  /**
   * The id is the one from before the records were fetched. Should the topic have been recreated in between,
   * the position will fail its next proof, even after a crash, and the new topic is then read whole.
   */
  private fingerprintOf(batch: LogBatch): string {
    return `${this.topicId}:${batch.fingerprint}`;
  }

  private recover(): void {
    if (this.trouble !== null) this.logger.info('The partition moves again');
    this.trouble = null;
    this.retryMs = 0;
  }

  private enter(stage: Stage): void {
    this.stage = stage;
    this.context.changed();
  }
}
