import { isDeepStrictEqual } from 'node:util';
import { ModelAccount } from '../../support/model.js';
import type { ScriptedRecord, SentEvent } from '../workload/account-script.js';
import { describeSource, partitionOf, type Receipts, type Source } from '../workload/receipts.js';
import type { BalanceRead } from './balance-reader.js';
import type { FindingKind, Findings } from './findings.js';
import type { QuarantineAudit } from './quarantine-audit.js';
import { type ArrivalRow, type EntryRow, holds, sourceOfRow, type StoredAccount } from './stored-ledger.js';

/** A sequence, or the eventId of an unnumbered event. */
type Place = number | string;
/** The place that all of an account's openings claim, whatever their number. */
const OPENING = 'the opening';

function placeOf(event: SentEvent): Place {
  if (event.type === 'open') return OPENING;
  return event.sequence === 'none' ? event.eventId! : event.sequence;
}

function placeOfEntry(entry: EntryRow): Place {
  if (entry.type === 'open') return OPENING;
  return entry.ordinal === 0 ? entry.sequence : entry.event_id!;
}

const amountsOf = (balanceMinor: string, availableMinor: string | bigint) =>
  `${balanceMinor} with ${availableMinor} available`;

/** All the records that claim one place: repeats, and contradictions. */
interface Claims {
  readonly sent: { record: ScriptedRecord; event: SentEvent }[];
  stored?: { row: ArrivalRow; event: SentEvent };
}

/**
 * Holds one account against what was sent to it. From the ledger the model takes only where the unnumbered
 * events fell and which of two contradicting records or openings stood, and even those must keep a partition's order.
 */
export class AccountAudit {
  private readonly claims = new Map<Place, Claims>();
  private readonly badRecords: ScriptedRecord[] = [];
  /** By partition, since the last numbered entry. */
  private readonly latestUnnumbered = new Map<number, Source>();
  private readonly model = new ModelAccount();
  private readonly state = { sequence: 0, ordinal: 0, openedAt: null as number | null };

  constructor(
    private readonly accountId: string,
    records: ScriptedRecord[],
    private readonly stored: StoredAccount,
    private readonly receipts: Receipts,
    private readonly findings: Findings,
  ) {
    for (const record of records) {
      if ('bad' in record.content) {
        this.badRecords.push(record);
        continue;
      }
      const { event } = record.content;
      const place = placeOf(event);
      if (!this.claims.has(place)) this.claims.set(place, { sent: [] });
      this.claims.get(place)!.sent.push({ record, event });
    }
  }

  /** Holds at any moment: the entries are the model's, and each read is a prefix of them. */
  checkHistory(reads: readonly BalanceRead[]) {
    const unmatched = new Map<number, Set<string>>();
    for (const { sequence, balanceMinor, availableMinor } of reads) {
      const amounts = amountsOf(balanceMinor, availableMinor);
      unmatched.set(sequence, (unmatched.get(sequence) ?? new Set<string>()).add(amounts));
    }
    const matchReads = () =>
      unmatched
        .get(this.state.sequence)
        ?.delete(amountsOf(this.model.standing.balanceMinor, this.model.available));
    const furthest = new Map<number, Source>();

    matchReads();
    for (const entry of this.stored.entries) {
      const event = this.identify(entry, placeOfEntry(entry));
      if (!event) continue;
      this.checkTurn(entry, event, furthest);
      this.applyToModel(entry, event);
      matchReads();
    }
    for (const [sequence, balances] of unmatched) {
      for (const balance of balances) this.report('wrongReads', `was read as ${balance} at ${sequence}`);
    }
  }

  /** Holds once the ledger has caught up, after `checkHistory`: every record has ended as it should. */
  checkEndings(quarantine: QuarantineAudit) {
    for (const row of this.stored.parked) this.identify(row, row.sequence);
    if (this.claims.get(this.state.sequence + 1)?.stored) {
      this.report('lost', `${this.state.sequence + 1} is still parked, though it is next`);
    }
    for (const record of this.badRecords) quarantine.expect(record, 'invalid');
    for (const [place, { sent, stored }] of this.claims) {
      if (this.isInOpening(place)) {
        if (stored) this.report('doubled', `${place} is stored, though the opening includes it`);
        continue;
      }
      if (stored) this.checkSource(place, sent, stored.row);
      else if (place === OPENING) this.checkOpeningsCameLate(sent);
      else if (!this.isIdOfNumberedEvent(place)) {
        this.report('lost', `${place} was acknowledged, and is neither an entry nor parked`);
        continue;
      }
      for (const { record, event } of sent)
        if (event !== stored?.event)
          quarantine.expect(record, place === OPENING ? 'already_open' : 'conflict');
    }

    this.checkAccount();
  }

  private checkAccount() {
    const { row, openHolds, entries, parked } = this.stored;
    const counts = { entries: entries.length, parked: parked.length, draining: false };
    const expected = {
      row: this.claims.size === 0 ? undefined : { ...this.model.standing, ...this.state, ...counts },
      openHolds: this.model.openHolds,
    };
    if (!isDeepStrictEqual({ row, openHolds }, expected)) {
      this.report(
        'wrongAccounts',
        `is ${JSON.stringify({ row, openHolds })}, not ${JSON.stringify(expected)}`,
      );
    }
  }

  private isInOpening(place: Place) {
    return typeof place === 'number' && place <= (this.state.openedAt ?? 0);
  }

  /** If no opening stood, then number 1 came before them all. */
  private checkOpeningsCameLate(sent: Claims['sent']) {
    const first = this.claims.get(1)?.stored?.row;
    if (!first) return this.report('lost', 'no opening stood, and nothing came before them');
    for (const { record } of sent) {
      const source = this.receipts.sourceOf(record)!;
      if (partitionOf(source) === first.source_partition && source < sourceOfRow(first)) {
        this.report('outOfOrder', `1 passed over the opening at ${describeSource(source)}`);
      }
    }
  }

  /** The sent event that a row holds, unless there is none or another row has it too. */
  private identify(row: ArrivalRow, place: Place) {
    const claims = this.claims.get(place);
    const event = claims?.sent.find((claim) => holds(row, claim.event))?.event;
    if (!claims || !event) return this.report('invented', `nobody sent ${JSON.stringify(row)}`);
    if (claims.stored) return this.report('doubled', `${place} is stored more than once`);
    claims.stored = { row, event };
    return event;
  }

  private checkTurn(entry: EntryRow, event: SentEvent, furthest: Map<number, Source>) {
    const { sequence, ordinal } = this.state;
    const isNumberDue = event.type === 'open' ? sequence === 0 : event.sequence === sequence + 1;
    const isNext =
      event.sequence === 'none' || event.sequence === 0
        ? entry.sequence === sequence &&
          entry.ordinal === ordinal + 1 &&
          (event.sequence !== 0 || isNumberDue)
        : entry.sequence === event.sequence && entry.ordinal === 0 && isNumberDue;
    if (!isNext)
      this.report('outOfOrder', `${entry.sequence}.${entry.ordinal} follows ${sequence}.${ordinal}`);

    const source = sourceOfRow(entry);
    if (source > (furthest.get(entry.source_partition) ?? -1)) furthest.set(entry.source_partition, source);
    // An unnumbered event never waits, so nothing behind it in its partition can come before it.
    else if (entry.ordinal > 0) this.report('outOfOrder', `${entry.event_id} was overtaken in its partition`);

    // Nor does it overtake: a number that was next, and stood before it in its partition, comes first.
    if (entry.ordinal > 0) return void this.latestUnnumbered.set(entry.source_partition, source);
    if (source < (this.latestUnnumbered.get(entry.source_partition) ?? -1)) {
      this.report('outOfOrder', `${entry.sequence} was overtaken by an unnumbered event`);
    }
    this.latestUnnumbered.clear();
  }

  private applyToModel(entry: EntryRow, event: SentEvent) {
    const { reason, balanceAfterMinor, changeMinor, driftChanged } = this.model.applyInDetail(event);
    if (entry.reason !== reason || entry.balance_after_minor !== balanceAfterMinor) {
      this.report(
        'outOfOrder',
        `${entry.sequence}.${entry.ordinal} is ${entry.reason ?? 'posted'} with ${entry.balance_after_minor}; ` +
          `in order it is ${reason ?? 'posted'} with ${balanceAfterMinor}`,
      );
    } else if (entry.change_minor !== changeMinor || Boolean(entry.drift_changed) !== driftChanged) {
      this.report('outOfOrder', `${entry.sequence}.${entry.ordinal} has the wrong change or drift`);
    }
    if (entry.ordinal > 0 && reason === 'duplicate_event_id') {
      this.report('doubled', `${entry.event_id} became an entry, though its id was taken`);
    }
    if (event.type === 'open') this.state.openedAt = entry.sequence;
    this.state.sequence = entry.sequence;
    this.state.ordinal = entry.ordinal;
  }

  /** A row names a record that brought its event, and no claim stood before that in the same partition. */
  private checkSource(place: Place, sent: Claims['sent'], row: ArrivalRow) {
    const source = sourceOfRow(row);
    let isKnown = false;
    for (const { record, event } of sent) {
      const acknowledged = this.receipts.sourceOf(record)!;
      if (partitionOf(acknowledged) !== row.source_partition) continue;
      if (acknowledged < source) {
        this.report('outOfOrder', `${place} passed over ${describeSource(acknowledged)}`);
      }
      isKnown ||=
        (acknowledged === source || this.receipts.possibleCopies(acknowledged) > 0) && holds(row, event);
    }
    if (!isKnown) this.report('invented', `${place} did not come from ${describeSource(source)}`);
  }

  /** An unnumbered event loses to a numbered one that came first with its id. */
  private isIdOfNumberedEvent(place: Place) {
    const hasId = (row: ArrivalRow) => row.event_id === place;
    return typeof place === 'string' && (this.stored.entries.some(hasId) || this.stored.parked.some(hasId));
  }

  private report(kind: FindingKind, description: string): undefined {
    this.findings.add(kind, `${this.accountId}: ${description}`);
  }
}
