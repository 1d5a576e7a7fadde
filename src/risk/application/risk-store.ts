import type { BatchTransaction } from '../../kernel/records.js';
import type { Essence } from '../domain/risk-event.js';
import type { Decision, EventKey } from './decision.js';

/** A decision, and its event's bytes. */
export interface Case {
  readonly decision: Decision;
  readonly record: Uint8Array;
}

export interface PastEvent {
  readonly userId: string;
  readonly timestampMs: number;
  readonly record: Uint8Array;
}

export interface Stamps {
  /** What the locked users now carry. */
  readonly current: string;
  /** What each carried before. While that has not changed, nor have the user's events. */
  readonly previous: ReadonlyMap<string, string | null>;
}

/** The port through which the engine writes. Its times are the database's. */
export interface RiskStore {
  transaction<T>(work: (transaction: RiskTransaction) => Promise<T>): Promise<T>;
  nowMs(): Promise<number>;
  /** For how long the oldest waiting decision that is this instance's to settle has waited. */
  longestWaitMs(): Promise<number | null>;
  /** Deletes some of the events stored before a time. False once none is left. */
  prune(beforeMs: number): Promise<boolean>;
}

export interface RiskTransaction extends BatchTransaction {
  lockUsers(userIds: readonly string[]): Promise<Stamps>;
  /** By `keyText`. */
  findDecided(keys: readonly EventKey[]): Promise<Map<string, Essence>>;
  /** Each user's events after a time, in order of time. */
  pastEvents(afterMs: ReadonlyMap<string, number>): AsyncIterable<readonly PastEvent[]>;
  /** Stores the events and their decisions, and announces those that have a verdict. */
  add(cases: readonly Case[]): Promise<void>;
  /** Some of those that have waited since before a time. */
  findWaiting(sinceBeforeMs: number): Promise<Case[]>;
  /** Stores and announces the verdicts of those that are still waiting. */
  settle(decisions: readonly Decision[]): Promise<void>;
}
