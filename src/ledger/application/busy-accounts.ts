import type { Decoded } from './decode.js';

const COUNTED_PER_BATCH = 30;
const SHOWN_PER_PARTITION = 5;

export interface BusyAccount {
  readonly accountId: string;
  readonly eventsPerSecond: number;
}

/** The port through which each instance tells all others what it sees. */
export abstract class BusyBoard {
  abstract post(partition: number, accounts: readonly BusyAccount[]): Promise<void>;
  /** What was posted in the last seconds, by partition. */
  abstract recent(): Promise<ReadonlyMap<number, readonly BusyAccount[]>>;
}

/** Finds the hottest accounts of each partition. Only each batch's busiest are counted, so the rest cost nothing. */
export class BusyAccounts {
  private counts = new Map<number, Map<string, number>>();
  private sinceMs = Date.now();

  constructor(private readonly board: BusyBoard) {}

  count(arrivals: Decoded['arrivals']): void {
    const busiest = [...arrivals.values()].sort((a, b) => b.length - a.length).slice(0, COUNTED_PER_BATCH);
    for (const { 0: first, length } of busiest) {
      if (!first) continue;
      const { event, source } = first;
      const counts = this.counts.get(source.partition) ?? new Map<string, number>();
      this.counts.set(
        source.partition,
        counts.set(event.accountId, (counts.get(event.accountId) ?? 0) + length),
      );
    }
  }

  /** Posts what was counted since the last call. */
  async post(): Promise<void> {
    const { counts } = this;
    const seconds = Math.max(1, (Date.now() - this.sinceMs) / 1000);
    this.counts = new Map();
    this.sinceMs = Date.now();
    for (const [partition, byAccount] of counts) {
      const hottest = [...byAccount].sort(([, a], [, b]) => b - a).slice(0, SHOWN_PER_PARTITION);
      await this.board.post(
        partition,
        hottest.map(([accountId, events]) => ({
          accountId,
          eventsPerSecond: Math.round((10 * events) / seconds) / 10,
        })),
      );
    }
  }
}
