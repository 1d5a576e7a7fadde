import { setTimeout as delay } from 'node:timers/promises';
import type { Consumer } from 'kafkajs';
import type { Span } from '../../../kernel/records.js';
import { messageOf } from '../../../kernel/user-error.js';
import type { Logger } from '../../observability/logger.js';

const PAUSE_BETWEEN_COMMITS_MS = 200;

/**
 * Tells Kafka what the database has committed: the last offset saved, plus one. No batch waits for this,
 * since a commit that is late or lost costs only a replay.
 */
export class OffsetCommitter {
  private readonly pending = new Map<number, Span>();
  private committing: Promise<void> | undefined;

  constructor(
    private readonly consumer: Consumer,
    private readonly logger: Logger,
  ) {}

  saved(span: Span): void {
    this.pending.set(span.partition, span);
    this.committing ??= this.commitPending();
  }

  async flush(): Promise<void> {
    await this.committing;
  }

  private async commitPending(): Promise<void> {
    while (this.pending.size > 0) {
      const offsets = [...this.pending.values()].map(({ topic, partition, reached }) => ({
        topic,
        partition,
        offset: reached.nextOffset.toString(),
      }));
      this.pending.clear();
      await this.consumer.commitOffsets(offsets).catch((error: unknown) => {
        this.logger.debug(`Offsets were not committed: ${messageOf(error)}`);
      });
      await delay(PAUSE_BETWEEN_COMMITS_MS);
    }
    this.committing = undefined;
  }
}
