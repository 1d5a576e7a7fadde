import type { ServerProcess } from '../../../src/platform/local-stack/server-process.js';

/** One server through all its lives, on the same port and data. */
export class Restartable<Server extends ServerProcess> {
  current!: Server;
  private starting: Promise<unknown> = Promise.resolve();
  private isUp = false;

  constructor(private readonly launch: () => Promise<Server>) {}

  async start() {
    await (this.starting = this.launch().then((server) => {
      this.current = server;
      this.isUp = true;
      void server.exited.then(() => (this.isUp = false));
    }));
  }

  stop() {
    return this.current.stop();
  }

  async kill(signal: NodeJS.Signals = 'SIGKILL') {
    if (!this.isUp) throw new Error(`The server had ended by itself. Its log is ${this.current.logFile}`);
    process.kill(this.current.pid, signal);
    await this.current.exited;
  }

  /** Ends it at once if it runs, even if it is only now starting. */
  async halt(signal: NodeJS.Signals) {
    await this.starting.catch(() => undefined);
    if (this.isUp) await this.kill(signal);
  }
}
