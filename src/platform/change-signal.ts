import { UnavailableError } from '../kernel/unavailable-error.js';

/** Other instances commit too, and nothing but a look shows it. */
const POLL_INTERVAL_MS = 20;
const MAX_WAITERS = 2_000;

/** Wakes waiting reads: at once for this instance's commits, and all together so that they share one query. */
export class ChangeSignal {
  private next: { promise: Promise<void>; resolve(): void } | undefined;
  private waiters = 0;
  private changes = 0;
  private closed = false;

  async waitFor<T>(look: () => Promise<T | null>, waitMs: number): Promise<T | null> {
    if (this.waiters >= MAX_WAITERS)
      throw new UnavailableError('overloaded', 'Too many requests are waiting.');
    const deadline = performance.now() + waitMs;
    this.waiters++;
    try {
      for (;;) {
        const seen = this.changes;
        const found = await look();
        if (found !== null || this.closed || performance.now() >= deadline) return found;
        if (seen === this.changes) await this.nextChance();
      }
    } finally {
      this.waiters--;
    }
  }

  notify(): void {
    this.changes++;
    this.next?.resolve();
  }

  /** Ends the waits early, so that none holds up a shutdown. */
  onModuleDestroy(): void {
    this.closed = true;
  }

  private nextChance(): Promise<void> {
    if (!this.next) {
      let wake: () => void;
      const promise = new Promise<void>((resolve) => (wake = resolve));
      const resolve = (): void => {
        clearTimeout(timer);
        this.next = undefined;
        wake();
      };
      const timer = setTimeout(resolve, POLL_INTERVAL_MS);
      this.next = { promise, resolve };
    }
    return this.next.promise;
  }
}
