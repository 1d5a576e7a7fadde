import type { RecordBatch, SourceRecord, Span } from '../../../kernel/records.js';
import type { Lane } from './lane.js';
import type { Quota } from './record-queue.js';
import { sharesInTimeOrder } from './shares.js';
import type { BatchHandler } from '../subscription.js';

const LANE_BYTES = 4 * 2 ** 20;
const MAX_CONCURRENT_BATCHES = 4;
/** Lanes that go together make the only batch among them, so it may be larger. */
const JOINT_LANES = 3;
const JOINT_BYTES = 6 * LANE_BYTES;

/**
 * Gives lanes their turns at the handler: several at once, each in order, with whatever has arrived.
 * Lanes whose keys are scattered over each other share one turn, since apart they would only fight for locks
 * and park what the other is about to deliver.
 */
export class Dispatcher {
  private readonly waiting = new Set<Lane>();
  private readonly running = new Set<Lane>();
  private readonly turns = new Set<Promise<void>>();
  private readonly scattered = new WeakSet<Lane>();
  private stopped = false;

  constructor(
    private readonly handler: BatchHandler,
    private readonly events: { taken(): void; saved(span: Span): void },
  ) {}

  isRunning(lane: Lane): boolean {
    return this.running.has(lane);
  }

  offer(...lanes: Lane[]): void {
    for (const lane of lanes) if (!this.running.has(lane)) this.waiting.add(lane);
    for (const next of this.waiting) {
      if (this.stopped || this.turns.size >= MAX_CONCURRENT_BATCHES) return;
      if (!this.scattered.has(next)) this.start([next]);
      else if (this.scatteredAmong(this.running).length === 0) this.start(this.scatteredAmong(this.waiting));
    }
  }

  /** Starts nothing more, and waits for what is running. */
  async stop(): Promise<void> {
    this.stopped = true;
    await Promise.all(this.turns);
  }

  private scatteredAmong(lanes: Set<Lane>): Lane[] {
    return [...lanes].filter((lane) => this.scattered.has(lane));
  }

  private start(candidates: readonly Lane[]): void {
    for (const lane of candidates) this.waiting.delete(lane);
    const lanes = candidates.filter(({ queuedBytes }) => queuedBytes > 0);
    if (lanes.length === 0) return;
    for (const lane of lanes) this.running.add(lane);
    const turn = this.run(lanes).then(() => {
      this.turns.delete(turn);
      for (const lane of lanes) this.running.delete(lane);
      this.offer(...lanes);
    });
    this.turns.add(turn);
  }

  private async run(lanes: readonly Lane[]): Promise<void> {
    const { batch, spans } = take(lanes, this.handler.maxRecords);
    this.events.taken();
    if (spans.size === 0) return;
    try {
      let result = await this.handler.handle(batch);
      while (!result.complete) {
        if (this.stopped) return;
        result = await this.handler.handle(batch);
      }
      for (const [lane, span] of spans) {
        if (result.scattered) this.scattered.add(lane);
        else this.scattered.delete(lane);
        lane.saved(span);
        this.events.saved(span);
      }
    } catch (error) {
      for (const lane of spans.keys()) lane.failed(error);
    }
  }
}

function take(lanes: readonly Lane[], maxRecords: number): { batch: RecordBatch; spans: Map<Lane, Span> } {
  const quotas =
    lanes.length === 1
      ? [{ records: maxRecords, bytes: LANE_BYTES }]
      : sharesInTimeOrder(
          lanes.map(({ queued }) => queued),
          JOINT_LANES * maxRecords,
        ).map((records) => ({
          records,
          bytes: JOINT_BYTES / lanes.length,
        }));
  const spans = new Map<Lane, Span>();
  let records: SourceRecord[] = [];
  lanes.forEach((lane, index) => {
    const quota = quotas[index] as Quota;
    try {
      const taken = lane.take(quota);
      records = records.concat(taken.records);
      spans.set(lane, taken.span);
    } catch (error) {
      lane.failed(error);
    }
  });
  return { batch: { records, spans: [...spans.values()] }, spans };
}
