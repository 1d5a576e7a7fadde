import type { Verdict } from '../domain/evaluate.js';
import type { Decision, EventKey } from './decision.js';

export interface StoredDecision extends Decision {
  readonly id: string;
}

export interface Paging {
  readonly afterId: string | null;
  readonly newestFirst: boolean;
  readonly limit: number;
}

/** The port through which decisions are read. Lists leave out those that still wait. */
export abstract class RiskQueries {
  abstract decision(key: EventKey): Promise<Decision | null>;
  abstract ofUser(userId: string, paging: Paging): Promise<StoredDecision[]>;
  /** Those of all users that are not `allow`. */
  abstract flagged(verdict: Verdict | undefined, paging: Paging): Promise<StoredDecision[]>;
}
