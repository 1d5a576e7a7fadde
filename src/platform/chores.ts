import { UnavailableError } from '../kernel/unavailable-error.js';
import type { Logger } from './observability/logger.js';

/** How soon work that another instance left unfinished is taken up. */
const LOOK_INTERVAL_MS = 2_000;

/** Work that waits in the database, where any instance may find it, and is done beside the partitions. */
export class Chores {
  private readonly wakers: (() => void)[] = [];
  private readonly working = new Set<Promise<void>>();
  private timer: NodeJS.Timeout | undefined;

  constructor(private readonly logger: Logger) {}

  /** `step` says whether more may be left. Gives a function that starts the work at once. */
  add(name: string, step: () => Promise<boolean>): () => void {
    let wanted = false;
    let busy = false;
    const work = async (): Promise<void> => {
      busy = true;
      try {
        while (wanted && this.timer) {
          wanted = false;
          if (await step()) wanted = true;
        }
      } catch (error) {
        if (!(error instanceof UnavailableError))
          this.logger.error({ err: error }, `${name} failed, and will be tried again`);
      }
      busy = false;
    };
    const wake = (): void => {
      wanted = true;
      if (busy) return;
      const turn: Promise<void> = work().finally(() => this.working.delete(turn));
      this.working.add(turn);
    };
    this.wakers.push(wake);
    return wake;
  }

  onApplicationBootstrap(): void {
    this.timer = setInterval(() => this.wakers.forEach((wake) => wake()), LOOK_INTERVAL_MS);
  }

  async onModuleDestroy(): Promise<void> {
    clearInterval(this.timer);
    this.timer = undefined;
    await Promise.all(this.working);
  }
}
