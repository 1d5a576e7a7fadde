import type { Fault } from '../../kernel/json-fields.js';
import type { Source } from '../../kernel/records.js';
import { conflictBetween, isInvalid, parseRiskEvent, type RiskEvent } from '../domain/risk-event.js';
import { type Checksum, type Decision, type EventKey, identityOf } from './decision.js';
import type { RiskQueries } from './risk-queries.js';

type Faults = { readonly faults: (Fault & { readonly index: number })[] };

export interface Submission extends EventKey {
  readonly event: RiskEvent;
}

/** The port to the stream of risk events. */
export interface RiskLog {
  append(userId: string, record: Buffer): Promise<Source>;
}

export class SubmitEvents {
  constructor(
    private readonly log: RiskLog,
    private readonly queries: RiskQueries,
    private readonly checksum: Checksum,
  ) {}

  /** Publishes the records as they were sent or, if any is invalid, none of them. */
  async submit(records: readonly Buffer[]): Promise<Submission[] | Faults> {
    const parsed = records.map((record) => parseRiskEvent(record, 0));
    const faults = parsed.flatMap((event, index) =>
      isInvalid(event) ? event.faults.map((fault) => ({ index, ...fault })) : [],
    );
    if (faults.length > 0) return { faults };

    return Promise.all(
      (parsed as RiskEvent[]).map(async (event, index) => {
        const value = records[index] as Buffer;
        const source = await this.log.append(event.userId, value);
        return {
          event,
          userId: event.userId,
          identity: identityOf(event, { ...source, value }, this.checksum),
        };
      }),
    );
  }

  /** Null until all are decided. An event that reuses an id must not be given the `allow` of another. */
  async decisions(submissions: readonly Submission[]): Promise<Decision[] | Faults | null> {
    const found = await Promise.all(submissions.map((submission) => this.queries.decision(submission)));
    if (!found.every((decision): decision is Decision => decision?.verdict != null)) return null;
    const faults = found.flatMap((decision, index) => {
      const message = conflictBetween(decision, (submissions[index] as Submission).event);
      return message === null ? [] : { index, field: 'eventId', message };
    });
    return faults.length > 0 ? { faults } : found;
  }
}
