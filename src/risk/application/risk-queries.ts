import type { IdPaging } from '../../kernel/id-paging.js';
import type { Verdict } from '../domain/evaluate.js';
import type { Decision, EventKey } from './decision.js';

export interface StoredDecision extends Decision {
  readonly id: string;
}

/** The port through which decisions are read. Lists leave out those that still wait. */
export abstract class RiskQueries {
  abstract decision(key: EventKey): Promise<Decision | null>;
  abstract ofUser(userId: string, paging: IdPaging): Promise<StoredDecision[]>;
  /** Those of all users that are not `allow`. */
  abstract flagged(verdict: Verdict | undefined, paging: IdPaging): Promise<StoredDecision[]>;
}
