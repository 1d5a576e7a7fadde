import type { Currencies } from '../../kernel/currencies.js';
import { describeFaults } from '../../kernel/json-fields.js';
import type { RecordBatch, Rejection, SourceRecord } from '../../kernel/records.js';
import type { AccountEvent } from '../domain/account-event.js';
import { Account, type AccountState } from '../domain/account.js';
import { type InvalidEvent, isInvalid, parseEvent } from '../domain/parse-event.js';
import type { LedgerStore, LedgerTransaction } from './ledger-store.js';
import { recall } from './recall.js';

export const ENDINGS = ['posted', 'declined', 'parked', 'duplicate', 'quarantined'] as const;
export type Ending = (typeof ENDINGS)[number];

export interface BatchReport {
  readonly endings: Record<Ending, number>;
  /** Valid records with no key, or a key other than their account. */
  readonly miskeyed: number;
  /** False if some records must wait for a drain. The positions have not moved: offer the batch again. */
  readonly complete: boolean;
  readonly leftDraining: boolean;
}

interface Decoded {
  readonly source: SourceRecord;
  readonly event: AccountEvent | InvalidEvent;
}

/** The one write path: decode, lock and load, decide, save. */
export class ApplyBatch {
  constructor(
    private readonly store: LedgerStore,
    private readonly currencies: Currencies,
  ) {}

  async apply(batch: RecordBatch): Promise<BatchReport> {
    const decoded = batch.records.map((source) => ({
      source,
      event: parseEvent(source.value, this.currencies),
    }));

    return this.store.transaction(async (transaction) => {
      await transaction.movePositions(batch.spans);
      const replayed = await transaction.findQuarantined(batch);
      const fresh = replayed.size === 0 ? decoded : decoded.filter(({ source }) => !replayed.has(source));

      const events = fresh
        .map(({ event }) => event)
        .filter((event): event is AccountEvent => !isInvalid(event));
      const accountIds = [...new Set(events.map(({ accountId }) => accountId))];
      const accounts = await load(transaction, await transaction.lockAccounts(accountIds), events);

      const { rejections, ...report } = decide(accounts, fresh);
      report.endings.duplicate += replayed.size;

      const leftDraining = await save(transaction, accounts);
      await transaction.quarantine(rejections);
      if (!report.complete) {
        await transaction.movePositions(
          batch.spans.map((span) => ({ ...span, stored: span.reached, reached: span.stored })),
        );
      }
      return { ...report, leftDraining };
    });
  }

  /** Takes unfinished drains one transaction further. False once none is left. */
  async continueDrains(): Promise<boolean> {
    return this.store.transaction(async (transaction) => {
      const draining = await transaction.lockDrainingAccounts();
      await save(transaction, await load(transaction, draining, []));
      return draining.length > 0;
    });
  }
}

async function load(
  transaction: LedgerTransaction,
  locked: readonly AccountState[],
  events: readonly AccountEvent[],
): Promise<Map<string, Account>> {
  const accounts = new Map(locked.map((state) => [state.accountId, new Account(state.accountId, state)]));
  for (const { accountId } of events) {
    if (!accounts.has(accountId)) accounts.set(accountId, new Account(accountId, null));
  }
  await recall(transaction, accounts, events);
  for (const account of accounts.values()) account.drain();
  return accounts;
}

function decide(
  accounts: ReadonlyMap<string, Account>,
  records: readonly Decoded[],
): Omit<BatchReport, 'leftDraining'> & { rejections: Rejection[] } {
  const endings = { posted: 0, declined: 0, parked: 0, duplicate: 0, quarantined: 0 };
  const rejections: Rejection[] = [];
  let miskeyed = 0;
  let complete = true;

  for (const { source, event } of records) {
    const subjectId = event.accountId;
    if (isInvalid(event)) {
      rejections.push({ record: source, reason: 'invalid', detail: describeFaults(event.faults), subjectId });
      continue;
    }
    if (!isKeyedBy(source.key, event.accountId)) miskeyed++;
    const receipt = (accounts.get(event.accountId) as Account).receive({ event, source });
    if (receipt === 'deferred') complete = false;
    else if (typeof receipt === 'string') endings[receipt]++;
    else rejections.push({ record: source, reason: 'conflict', detail: receipt.detail, subjectId });
  }
  endings.quarantined = rejections.length;
  return { endings, miskeyed, complete, rejections };
}

/** Whether a drain is left unfinished. */
async function save(
  transaction: LedgerTransaction,
  accounts: ReadonlyMap<string, Account>,
): Promise<boolean> {
  const changed = [...accounts.values()].filter((account) => account.changed);
  await transaction.save(changed);
  return changed.some((account) => account.draining);
}

const utf8 = new TextDecoder();

function isKeyedBy(key: Uint8Array | null, accountId: string): boolean {
  return key !== null && utf8.decode(key) === accountId;
}
