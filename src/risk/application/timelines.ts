import { isInvalid, parseRiskEvent, type RiskEvent } from '../domain/risk-event.js';
import type { RuleSet } from '../domain/rule.js';
import { Timeline } from '../domain/timeline.js';
import type { RiskTransaction } from './risk-store.js';

/** An event may be this late before it makes a kept timeline be read again. */
const SLACK_MS = 3_600_000;

export interface KeptTimeline {
  readonly timeline: Timeline;
  stamp: string;
}

/** The port to a bounded cache, by user. */
export interface TimelineCache {
  get(userId: string): KeptTimeline | undefined;
  set(userId: string, kept: KeptTimeline): unknown;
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
    const earliest = earliestTimes(events);
    const stamps = await transaction.lockUsers([...earliest.keys()]);
    const timelines = new Map<string, Timeline>();
    const missing = new Map<string, number>();
    for (const [userId, ms] of earliest) {
      const kept = this.cache.get(userId);
      if (kept && kept.stamp === stamps.previous.get(userId) && kept.timeline.fromMs <= ms) {
        // Should the transaction fail, this stamp is never stored, and so never matches.
        kept.stamp = stamps.current;
        timelines.set(userId, kept.timeline);
      } else {
        const fromMs = ms - SLACK_MS;
        timelines.set(userId, new Timeline(this.rules, fromMs));
        missing.set(userId, fromMs - this.rules.longestWindowMs);
      }
    }
    for await (const page of missing.size > 0 ? transaction.pastEvents(missing) : []) {
      for (const { userId, record, timestampMs } of page) {
        const event = parseRiskEvent(record, timestampMs);
        if (!isInvalid(event)) timelines.get(userId)?.add(event);
      }
    }

    const result = await work((userId) => timelines.get(userId) as Timeline);

    const nowMs = Date.now();
    for (const [userId, timeline] of timelines) {
      // By the clock too, or one timestamp from the future would throw away what the next event needs.
      const fromMs = Math.min(earliest.get(userId) as number, nowMs) - SLACK_MS;
      if (fromMs > timeline.fromMs + SLACK_MS) timeline.advanceTo(fromMs);
      this.cache.set(userId, { timeline, stamp: stamps.current });
    }
    return result;
  }
}

function earliestTimes(events: readonly RiskEvent[]): Map<string, number> {
  const earliest = new Map<string, number>();
  for (const { userId, timestampMs } of events)
    earliest.set(userId, Math.min(timestampMs, earliest.get(userId) ?? Infinity));
  return earliest;
}
