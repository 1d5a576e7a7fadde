import { once } from 'node:events';

/** How long a command that runs until it is told to stop may go on. */
export class Lifetime {
  private readonly controller = new AbortController();
  private failure: Error | undefined;
  readonly signal: AbortSignal = this.controller.signal;

  constructor() {
    // The handlers stay: npm passes on a Ctrl-C that the terminal has already delivered.
    for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(name, () => this.controller.abort());
  }

  readonly fail = (failure: Error): void => {
    this.failure ??= failure;
    this.controller.abort(failure);
  };

  /** Rejects if the end was a failure. */
  async over(): Promise<void> {
    if (!this.signal.aborted) await once(this.signal, 'abort');
    if (this.failure) throw this.failure;
  }

  /** Runs `command`, taking a stop during its start-up for the ordinary end that it is. */
  async run(command: () => Promise<void>): Promise<void> {
    await command().catch((error: unknown) => {
      if (this.failure || error !== this.signal.reason) throw error;
    });
  }
}
