import { setTimeout as delay } from 'node:timers/promises';
import { messageOf } from '../../../kernel/user-error.js';
import { GroupMember, type MemberContext } from './group-member.js';
import type { BatchHandler, Subscription } from '../subscription.js';

const REJOIN_DELAY_MS = 1_000;
const PATIENCE_AT_START_MS = 5_000;

/** Keeps one subscription consumed for as long as the process runs, replacing each consumer that dies. */
export class BatchConsumer {
  private member: GroupMember | undefined;
  private lastFailure = 'starting';
  private readonly stopping = new AbortController();
  private readonly running: Promise<void>;

  constructor(
    readonly subscription: Subscription,
    private readonly handler: BatchHandler,
    private readonly context: MemberContext,
  ) {
    this.running = this.run();
  }

  get trouble(): string | null {
    return this.member ? this.member.trouble : this.lastFailure;
  }

  async stop(): Promise<void> {
    this.stopping.abort();
    await this.running;
  }

  private async run(): Promise<void> {
    const startedAt = Date.now();
    const { signal } = this.stopping;
    const logger = this.context.logger.child(this.subscription);
    const stopped = new Promise<null>((resolve) => signal.addEventListener('abort', () => resolve(null)));

    while (!signal.aborted) {
      const member = (this.member = new GroupMember(this.subscription, this.handler, {
        ...this.context,
        logger,
      }));
      const failedStart = member.start().then(
        () => member.death,
        (error: unknown) => error,
      );
      const failure = await Promise.race([failedStart, member.death, stopped]);
      this.member = undefined;
      this.lastFailure = failure === null ? 'stopping' : `the consumer failed: ${messageOf(failure)}`;
      // A new cluster refuses the first join or two, while it creates its topic of offsets.
      const level = Date.now() - startedAt < PATIENCE_AT_START_MS ? 'info' : 'error';
      if (failure !== null) logger[level](`The consumer failed, and will rejoin: ${messageOf(failure)}`);
      await member.stop();
      await Promise.race([delay(REJOIN_DELAY_MS, undefined, { ref: false }), stopped]);
    }
  }
}
