import type { Currencies } from '../../kernel/currencies.js';
import type { Fault } from '../../kernel/json-fields.js';
import type { Source } from '../../kernel/records.js';
import type { AccountEvent } from '../domain/account-event.js';
import { isInvalid, parseEvent } from '../domain/parse-event.js';
import type { Publication } from './ledger-queries.js';

/** The port to the stream of account events. */
export abstract class EventLog {
  /** Resolves once the record is durable. Records keep the order of the calls. */
  abstract append(accountId: string, record: Buffer, partition?: number): Promise<Source>;
}

export type PublishResult =
  { readonly publications: Publication[] } | { readonly faults: (Fault & { readonly index: number })[] };

export class PublishEvents {
  constructor(
    private readonly log: EventLog,
    private readonly currencies: Currencies,
  ) {}

  /** Publishes the records as they were sent or, if any is invalid, none of them. */
  async publish(records: readonly Buffer[]): Promise<PublishResult> {
    const parsed = records.map((record) => parseEvent(record, this.currencies));
    const faults = parsed.flatMap((event, index) =>
      isInvalid(event) ? event.faults.map((fault) => ({ index, ...fault })) : [],
    );
    if (faults.length > 0) return { faults };

    const publications = (parsed as AccountEvent[]).map(async (event, index) => {
      const value = records[index] as Buffer;
      return { event, record: { ...(await this.log.append(event.accountId, value)), value } };
    });
    return { publications: await Promise.all(publications) };
  }
}
