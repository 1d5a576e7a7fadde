import { setTimeout as delay } from 'node:timers/promises';
import { UserError } from '../../kernel/user-error.js';
import type { BalanceView } from '../../ledger/adapters/http/balance-view.js';
import type { EntryView } from '../../ledger/adapters/http/entry-view.js';
import type { StatusView } from '../../ledger/adapters/http/status.controller.js';
import type { Page } from '../../platform/http/paging.js';

const CATCH_UP_TIMEOUT_MS = 60_000;
const POLL_INTERVAL_MS = 25;

/** Reads the demo's ledger as any other program would: over REST. */
export class LedgerClient {
  constructor(
    private readonly url: string,
    private readonly secret: string,
    private readonly signal: AbortSignal,
  ) {}

  balance(accountId: string): Promise<BalanceView> {
    return this.get(`accounts/${accountId}/balance`);
  }

  async entries(accountId: string): Promise<EntryView[]> {
    return (await this.get<Page<EntryView>>(`accounts/${accountId}/entries`)).items;
  }

  /** The status, once the ledger has read everything in the topic. */
  async caughtUp(): Promise<StatusView> {
    const deadline = Date.now() + CATCH_UP_TIMEOUT_MS;
    while (Date.now() < deadline) {
      const status = await this.get<StatusView>('status');
      if (status.lag === '0') return status;
      await delay(POLL_INTERVAL_MS);
    }
    const health = await (await fetch(`${this.url}/health/ready`, { signal: this.signal })).text();
    throw new UserError(`The ledger did not read the demo's events in time. Its readiness: ${health}`);
  }

  private async get<Body>(path: string): Promise<Body> {
    const response = await fetch(`${this.url}/v1/${path}`, {
      headers: { authorization: `Bearer ${this.secret}` },
      signal: this.signal,
    });
    if (!response.ok) throw new UserError(`GET /v1/${path} failed: ${await response.text()}`);
    return (await response.json()) as Body;
  }
}
