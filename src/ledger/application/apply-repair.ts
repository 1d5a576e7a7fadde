import type { Currencies } from '../../kernel/currencies.js';
import { describeFaults } from '../../kernel/json-fields.js';
import { Pace } from '../../kernel/pace.js';
import type { SourceRecord } from '../../kernel/records.js';
import { type AccountEvent, firstDifference } from '../domain/account-event.js';
import type { AccountState } from '../domain/account.js';
import { isInvalid, parseEvent } from '../domain/parse-event.js';
import {
  isDismissed,
  type RecordedRepair,
  type Repair,
  type RepairResult,
  withoutNumber,
} from '../domain/repair.js';
import type { Decoded, ReadArrival } from './decode.js';
import type { LedgerTransaction } from './ledger-store.js';
import { settle } from './settle.js';

type Of<Action extends Repair['action']> = Repair & { readonly action: Action };

const applied = (detail: string | null = null): RepairResult => ({ outcome: 'applied', detail });
const needless = (detail: string): RepairResult => ({ outcome: 'needless', detail });
const refused = (detail: string): RepairResult => ({ outcome: 'refused', detail });

const encoder = new TextEncoder();

/** Carries out a repair and records it. Whatever it posts goes the way of every event. */
export class ApplyRepair {
  constructor(private readonly currencies: Currencies) {}

  async apply(
    transaction: LedgerTransaction,
    repair: Repair,
    record: SourceRecord,
  ): Promise<RepairResult['outcome'] | 'deferred'> {
    const [account] = await transaction.lockAccounts(repair.accountId === null ? [] : [repair.accountId]);
    // In the middle of a drain, what it finds would depend on the size of transactions.
    if (account?.draining && repair.action !== 'dismiss') return 'deferred';

    const result = await this.carryOut(transaction, repair, record, account);
    await transaction.recordRepair({ repair, source: record, ...result });
    return result.outcome;
  }

  withoutDismissed(
    arrivals: Decoded['arrivals'],
    dismissals: readonly RecordedRepair[],
  ): { kept: Decoded['arrivals']; dismissed: number } {
    let kept: Map<string, readonly ReadArrival[]> | undefined;
    let dismissed = 0;
    for (const { repair, source } of dismissals) {
      const event =
        repair.action === 'dismiss_parked' && arrivals.has(repair.accountId) && this.eventIn(repair.event);
      if (!event) continue;
      const before = (kept ??= new Map(arrivals)).get(event.accountId) ?? [];
      const after = before.filter((arrival) => !isDismissed(arrival, event, source));
      dismissed += before.length - after.length;
      kept.set(event.accountId, after);
    }
    return { kept: kept ?? arrivals, dismissed };
  }

  private carryOut(
    transaction: LedgerTransaction,
    repair: Repair,
    record: SourceRecord,
    account: AccountState | undefined,
  ): Promise<RepairResult> {
    switch (repair.action) {
      case 'skip':
        return this.skip(transaction, repair, record);
      case 'dismiss_parked':
        return this.dismissParked(transaction, repair, account);
      default:
        return this.resolve(transaction, repair, record);
    }
  }

  private async skip(
    transaction: LedgerTransaction,
    { accountId, sequence, id, by, reason }: Of<'skip'>,
    source: SourceRecord,
  ): Promise<RepairResult> {
    const fields = { accountId, sequence, type: 'skip', reference: reason, metadata: { repairId: id, by } };
    const ending = await offer(transaction, {
      event: this.eventIn(JSON.stringify(fields)) as AccountEvent,
      source,
    });
    return ending === 'posted' || ending === 'parked'
      ? applied()
      : needless('the number has been taken meanwhile');
  }

  private async dismissParked(
    transaction: LedgerTransaction,
    repair: Of<'dismiss_parked'>,
    account: AccountState | undefined,
  ): Promise<RepairResult> {
    const { accountId, sequence } = repair;
    if (!account || sequence <= account.sequence)
      return refused('the event is no longer parked: its gap has closed');
    const [parked] = await transaction.findParked([{ accountId, first: sequence, last: sequence }], []);
    const meant = this.eventIn(repair.event);
    if (!meant) return refused('the event is not valid under the present settings');
    if (!parked || firstDifference(parked.event, meant) !== null) return needless('that event is not parked');
    await transaction.unpark(accountId, sequence);
    return applied();
  }

  private async resolve(
    transaction: LedgerTransaction,
    { action, target }: Of<'retry' | 'dismiss'>,
    record: SourceRecord,
  ): Promise<RepairResult> {
    const isOwn = target.topic === record.topic;
    const held = await transaction.findInQuarantine(target);
    if (held?.isResolved) return needless('the record has been resolved meanwhile');
    // After a restore, another topic's reader may not have come to the record yet.
    if (action === 'dismiss' && (held || !isOwn)) {
      await transaction.resolveQuarantined(target, 'dismissed');
      return applied();
    }
    if (!held || !isOwn) return needless('the record is not in the quarantine of account events');

    const event = parseEvent(held.record.value, this.currencies);
    if (isInvalid(event)) return refused(`it is still invalid: ${describeFaults(event.faults)}`);
    const arrival = {
      event: (await wasSkipped(transaction, event)) ? withoutNumber(event) : event,
      source: held.record,
    };
    const ending = await offer(transaction, arrival);
    if (typeof ending !== 'string') return refused(ending.detail);
    await transaction.resolveQuarantined(target, 'retried');
    return applied(ending);
  }

  private eventIn(json: string): AccountEvent | null {
    const event = parseEvent(encoder.encode(json), this.currencies);
    return isInvalid(event) ? null : event;
  }
}

async function wasSkipped(
  transaction: LedgerTransaction,
  { accountId, sequence, type }: AccountEvent,
): Promise<boolean> {
  if (sequence === null || type === 'skip' || type === 'open') return false;
  const [entry] = await transaction.findEntered([{ accountId, first: sequence, last: sequence }], []);
  return entry?.event.type === 'skip';
}

/** How the arrival ends, or why it is refused. */
async function offer(
  transaction: LedgerTransaction,
  arrival: ReadArrival,
): Promise<string | { detail: string }> {
  const { accountId } = arrival.event;
  const locked = await transaction.lockAccounts([accountId]);
  const { receipts, conflicts } = await settle(
    transaction,
    locked,
    new Map([[accountId, [arrival]]]),
    new Pace(),
  );
  const ending = (['posted', 'declined', 'parked', 'duplicate'] as const).find((name) => receipts[name] > 0);
  return ending ?? conflicts[0] ?? { detail: 'its account is draining' };
}
