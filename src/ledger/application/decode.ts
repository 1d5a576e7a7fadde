import type { Currencies } from '../../kernel/currencies.js';
import { describeFaults } from '../../kernel/json-fields.js';
import type { Pace } from '../../kernel/pace.js';
import { isKeyedBy, type Rejection, type SourceRecord } from '../../kernel/records.js';
import type { Arrival } from '../domain/account-event.js';
import { isInvalid, parseEvent } from '../domain/parse-event.js';
import { decodeRepair, type Repair } from '../domain/repair.js';

export interface ReadArrival extends Arrival {
  readonly source: SourceRecord;
}

export interface Decoded {
  /** Each account's events, in the order read. */
  readonly arrivals: ReadonlyMap<string, readonly ReadArrival[]>;
  readonly invalid: readonly Rejection[];
  readonly repairs: ReadonlyMap<SourceRecord, Repair>;
  /** Valid records with no key, or a key other than their account. */
  readonly miskeyed: number;
}

export async function decode(
  records: readonly SourceRecord[],
  currencies: Currencies,
  pace: Pace,
): Promise<Decoded> {
  const arrivals = new Map<string, ReadArrival[]>();
  const invalid: Rejection[] = [];
  const repairs = new Map<SourceRecord, Repair>();
  let miskeyed = 0;

  for (const source of records) {
    if (pace.step()) await pace.pause();
    const event = parseEvent(source.value, currencies);
    if (isInvalid(event)) {
      const repair = decodeRepair(source.value);
      const detail = describeFaults(event.faults);
      if (repair) repairs.set(source, repair);
      else invalid.push({ record: source, reason: 'invalid', detail, subjectId: event.accountId });
      continue;
    }
    if (!isKeyedBy(source.key, event.accountId)) miskeyed++;
    const earlier = arrivals.get(event.accountId);
    if (earlier) earlier.push({ event, source });
    else arrivals.set(event.accountId, [{ event, source }]);
  }
  return { arrivals, invalid, repairs, miskeyed };
}
