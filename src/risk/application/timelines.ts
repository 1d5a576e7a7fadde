import { isInvalid, parseRiskEvent, type RiskEvent } from '../domain/risk-event.js';
import type { RuleSet } from '../domain/rule.js';
import { Timeline } from '../domain/timeline.js';
import type { RiskTransaction } from './risk-store.js';

/** A smaller timeline is quick to read again, and there may be millions. */
const SIZE_WORTH_KEEPING = 24;
/** An event may be this late before it makes a kept timeline be read again. */
const SLACK_MS = 3_600_000;

export interface KeptTimeline {
  readonly timeline: Timeline;
  readonly stamp: string;
}

/** The port to a bounded cache, by user. */
export interface TimelineCache {
  get(userId: string): KeptTimeline | undefined;
  set(userId: string, kept: KeptTimeline): unknown;
  delete(userId: string): unknown;
}

/** Gives users' timelines from the database or, where that provably has nothing new, from memory. */
export class Timelines {
  constructor(
    private readonly rules: RuleSet,
    private readonly cache: TimelineCache,
  ) {}

  /** Locks the events' users, and lends `work` their timelines. What it adds to them, it must store. */
  async use<T>(
    transaction: RiskTransaction,
    events: readonly RiskEvent[],
    work: (timelineOf: (userId: string) => Timeline) => Promise<T>,
  ): Promise<T> {
    const needed = this.neededAfter(events);
    const stamps = await transaction.lockUsers([...needed.keys()]);
    const timelines = new Map<string, Timeline>();
    const missing = new Map<string, number>();
    for (const [userId, afterMs] of needed) {
      const kept = this.cache.get(userId);
      if (kept) this.cache.delete(userId);
      const isGood = kept && kept.stamp === stamps.previous.get(userId) && kept.timeline.afterMs <= afterMs;
      timelines.set(userId, isGood ? kept.timeline : new Timeline(this.rules, afterMs - SLACK_MS));
      if (!isGood) missing.set(userId, afterMs - SLACK_MS);
    }
    for await (const page of missing.size > 0 ? transaction.pastEvents(missing) : []) {
      for (const { userId, record, timestampMs } of page) {
        const event = parseRiskEvent(record, timestampMs);
        if (!isInvalid(event)) timelines.get(userId)?.add(event);
      }
    }

    const result = await work((userId) => timelines.get(userId) as Timeline);

    // Should the transaction fail after this, the stamp is never stored, and so never matches.
    for (const [userId, timeline] of timelines) {
      if (timeline.size < SIZE_WORTH_KEEPING) continue;
      // By the clock too, or one timestamp from the future would throw away what the next event needs.
      const staleMs =
        Math.min(needed.get(userId) as number, Date.now() - this.rules.longestWindowMs) - SLACK_MS;
      if (staleMs > timeline.afterMs + SLACK_MS) timeline.forgetThrough(staleMs);
      this.cache.set(userId, { timeline, stamp: stamps.current });
    }
    return result;
  }

  private neededAfter(events: readonly RiskEvent[]): Map<string, number> {
    const needed = new Map<string, number>();
    for (const { userId, timestampMs } of events) {
      needed.set(userId, Math.min(timestampMs - this.rules.longestWindowMs, needed.get(userId) ?? Infinity));
    }
    return needed;
  }
}
