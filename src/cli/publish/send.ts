import { setTimeout as delay } from 'node:timers/promises';
import { type ApiClient, ApiError } from '../api-client.js';
import type { Request } from './outbox.js';

const RETRY_FOR_MS = 60_000;
const RETRY_DELAY_MS = 1_000;
const OUTCOME_WAIT_MS = 30_000;

interface Answer {
  readonly accepted?: number;
  readonly items?: readonly { outcome: string; reason: string | null }[];
}

/** Sends lanes side by side. Within one, a request goes only when Kafka has all of the one before it. */
export class Sender {
  published = 0;
  /** With `wait`: counts by outcome and reason. */
  readonly outcomes: Record<string, number> = {};
  failure: ApiError | undefined;
  private hasReachedServer = false;

  constructor(
    private readonly client: ApiClient,
    private readonly wait: boolean,
    private readonly onProgress: (published: number) => void,
  ) {}

  async send(lanes: readonly AsyncIterable<Request>[]): Promise<void> {
    await Promise.all(
      lanes.map(async (requests) => {
        for await (const request of requests) if (!(await this.deliver(request))) return;
      }),
    );
  }

  private async deliver({ body, events }: Request): Promise<boolean> {
    const path = `/v1/events${this.wait ? `?waitMs=${OUTCOME_WAIT_MS}` : ''}`;
    const deadline = Date.now() + RETRY_FOR_MS;
    while (!this.failure) {
      try {
        this.record(await this.client.post<Answer | null>(path, body), events);
        return true;
      } catch (error) {
        if (!(error instanceof ApiError)) throw error;
        // A server that was never there is a wrong address, not a restart.
        this.hasReachedServer ||= error.status !== undefined;
        if (error.mayPass && this.hasReachedServer && Date.now() < deadline) await delay(RETRY_DELAY_MS);
        else this.failure ??= error;
      }
    }
    return false;
  }

  private record(answer: Answer | null, events: number): void {
    if ((answer?.accepted ?? answer?.items?.length) !== events)
      throw new ApiError(`${this.client.url} did not confirm the events. Check LEDGER_URL.`, 200);
    this.hasReachedServer = true;
    this.onProgress((this.published += events));
    if (!this.wait) return;
    if (!answer?.items) this.count('pending', events);
    for (const { outcome, reason } of answer?.items ?? [])
      this.count(reason ? `${outcome}:${reason}` : outcome, 1);
  }

  private count(outcome: string, events: number): void {
    this.outcomes[outcome] = (this.outcomes[outcome] ?? 0) + events;
  }
}
