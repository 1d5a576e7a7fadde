import type { BenchEvent } from '../workload/workload.js';
import type { HttpClient } from './http-client.js';

/** The references give the sequence as a string, and the product as a number. */
export interface BalanceBody {
  readonly balanceMinor?: string;
  readonly sequence?: number | string;
}

export function readBalance(
  client: HttpClient,
  accountId: string,
  statuses?: number[],
): Promise<BalanceBody> {
  return client.get(`/v1/accounts/${accountId}/balance`, statuses);
}

/** Fails unless the answer is the event's outcome: a 202 means that the time ran out. */
export function postAndWait(client: HttpClient, event: BenchEvent): Promise<unknown> {
  return client.post('/v1/events?waitMs=30000', event, 200);
}
