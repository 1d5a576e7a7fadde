import { messageOf } from '../../kernel/user-error.js';

/** What this instance's roles need in order to work. A check that throws has found a trouble. */
export class Readiness {
  private readonly checks: (() => unknown)[] = [];

  require(check: () => unknown): void {
    this.checks.push(check);
  }

  async troubles(): Promise<string[]> {
    const results = await Promise.allSettled(this.checks.map(async (check) => await check()));
    return results.flatMap((result) => (result.status === 'rejected' ? [messageOf(result.reason)] : []));
  }
}
