import type { RuleSet } from '../domain/rule.js';
import type { ReadBarrier } from './read-barrier.js';
import type { RiskStore } from './risk-store.js';

/** An event may be this late and still find its whole window. */
const LATENESS_MS = 7 * 86_400_000;
const INTERVAL_MS = 60_000;

/**
 * Deletes events by when they were stored, so that no timestamp can have anything deleted early. It waits for the
 * group to catch up, since the backlog of a long outage still needs the windows from before it.
 */
export class PruneWindows {
  private beforeMs: number | null = null;
  private restsUntilMs = 0;

  constructor(
    private readonly store: RiskStore,
    private readonly rules: RuleSet,
    private readonly barrier: ReadBarrier,
  ) {}

  /** Whether more may be left. */
  async step(): Promise<boolean> {
    if (this.beforeMs === null) {
      const readMs = Date.now() < this.restsUntilMs ? null : await this.barrier.passed();
      if (readMs === null) return false;
      // A decision that still waits needs its event, however old.
      this.beforeMs =
        readMs - this.rules.longestWindowMs - LATENESS_MS - ((await this.store.longestWaitMs()) ?? 0);
    }
    if (await this.store.prune(this.beforeMs)) return true;
    this.beforeMs = null;
    this.restsUntilMs = Date.now() + INTERVAL_MS;
    return false;
  }
}
