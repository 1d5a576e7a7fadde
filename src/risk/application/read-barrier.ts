import type { RiskStore } from './risk-store.js';

type Offsets = ReadonlyMap<number, bigint>;

/** The port to how far the whole group has come. */
export interface GroupProgress {
  /** As they are after this call, never earlier. */
  endOffsets(): Promise<Offsets>;
  nextOffsets(): Promise<Offsets>;
}

/** Finds a moment before which nothing in the log is unread, by any instance. */
export class ReadBarrier {
  private goal: { atMs: number; ends: Offsets } | undefined;

  constructor(
    private readonly progress: GroupProgress,
    private readonly clock: Pick<RiskStore, 'nowMs'>,
  ) {}

  get isSet(): boolean {
    return this.goal !== undefined;
  }

  /** The first call sets the moment. Later ones give null until the group has read past it. */
  async passed(): Promise<number | null> {
    const { atMs, ends } = (this.goal ??= {
      atMs: await this.clock.nowMs(),
      ends: await this.progress.endOffsets(),
    });
    const next = await this.progress.nextOffsets();
    const behind = [...ends].filter(([partition, end]) => (next.get(partition) ?? 0n) < end);
    if (behind.length === 0) {
      this.goal = undefined;
      return atMs;
    }
    // A recreated topic is shorter, and its readers might never reach the old ends.
    const now = await this.progress.endOffsets();
    if (behind.some(([partition, end]) => (now.get(partition) ?? 0n) < end)) this.goal = undefined;
    return null;
  }
}
