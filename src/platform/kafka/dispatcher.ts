import type { Span } from '../../kernel/records.js';
import type { Lane } from './lane.js';
import type { Quota } from './record-queue.js';
import type { BatchHandler } from './subscription.js';

const BATCH_QUOTA: Quota = { records: 20_000, bytes: 4 * 2 ** 20 };
const MAX_CONCURRENT_BATCHES = 4;

/** Gives lanes their turns at the handler: several at once, each in order, with whatever has arrived. */
export class Dispatcher {
  private readonly waiting = new Set<Lane>();
  private readonly running = new Map<Lane, Promise<void>>();
  private stopped = false;

  constructor(
    private readonly handler: BatchHandler,
    private readonly events: { taken(): void; saved(span: Span): void },
  ) {}

  isRunning(lane: Lane): boolean {
    return this.running.has(lane);
  }

  offer(lane: Lane): void {
    if (!this.running.has(lane)) this.waiting.add(lane);
    for (const next of this.waiting) {
      if (this.stopped || this.running.size >= MAX_CONCURRENT_BATCHES) return;
      this.waiting.delete(next);
      if (next.queuedBytes === 0) continue;
      const turn = this.run(next).then(() => {
        this.running.delete(next);
        this.offer(next);
      });
      this.running.set(next, turn);
    }
  }

  /** Starts nothing more, and waits for what is running. */
  async stop(): Promise<void> {
    this.stopped = true;
    await Promise.all(this.running.values());
  }

  private async run(lane: Lane): Promise<void> {
    try {
      const { records, span } = lane.take(BATCH_QUOTA);
      this.events.taken();
      while (!(await this.handler({ records, spans: [span] }))) {
        if (this.stopped) return;
      }
      lane.saved(span);
      this.events.saved(span);
    } catch (error) {
      lane.failed(error);
    }
  }
}
