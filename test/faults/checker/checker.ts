import { isDeepStrictEqual } from 'node:util';
import { accountIdOf, hasFixedHistory } from '../workload/account-script.js';
import type { Receipts } from '../workload/receipts.js';
import type { Workload } from '../workload/workload.js';
import { AccountAudit } from './account-audit.js';
import type { AnnouncementAudit } from './announcement-audit.js';
import type { BalanceRead } from './balance-reader.js';
import { Findings } from './findings.js';
import { QuarantineAudit } from './quarantine-audit.js';
import { StoredLedger } from './stored-ledger.js';

/** Accounts are loaded a few at a time, so memory follows the largest account and not the run. */
const MOVES_PER_LOAD = 20_000;

interface FinalAudits {
  readonly quarantine: QuarantineAudit;
  readonly announcements?: AnnouncementAudit;
}

/** Judges a ledger by what was sent to it and what was read from it. */
export class Checker {
  readonly findings = new Findings();
  readonly checked = { entries: 0, parked: 0, quarantined: 0, reads: 0 };
  /** The types that were posted, and the reasons for which entries were declined. */
  readonly outcomes = new Set<string>();
  private readonly reads = new Map<number, BalanceRead[]>();

  constructor(
    private readonly databaseUrl: string,
    private readonly workload: Workload,
    private readonly receipts: Receipts,
  ) {}

  noteRead(account: number, read: BalanceRead) {
    const reads = this.reads.get(account) ?? [];
    const last = reads.at(-1);
    if (isDeepStrictEqual(last, read)) return;
    reads.push(read);
    this.reads.set(account, reads);
  }

  /**
   * A restore discards history, and the replay may settle unnumbered and contradicting records otherwise.
   * So reads of the accounts that have those are held against the history that they were read from, now.
   * Reads of the other accounts stay, and must be prefixes of the final history too.
   */
  checkBeforeRestore() {
    const accounts = this.allAccounts.filter((account) => !hasFixedHistory(account));
    return StoredLedger.read(this.databaseUrl, (stored) => this.audit(stored, accounts));
  }

  /** For when all is acknowledged and the ledger has caught up. */
  checkAtEnd(announcements?: AnnouncementAudit) {
    return StoredLedger.read(this.databaseUrl, async (stored) => {
      const quarantined = await stored.quarantined();
      this.checked.quarantined = quarantined.length;
      const quarantine = new QuarantineAudit(quarantined, this.receipts, this.findings);
      await this.audit(stored, this.allAccounts, { quarantine, announcements });
      quarantine.finish();
      announcements?.finish();
      for (const accountId of await stored.accountsOtherThan(this.allAccounts.map(accountIdOf))) {
        this.findings.add('invented', `nobody sent anything to ${accountId}`);
      }
    });
  }

  private get allAccounts() {
    return Array.from({ length: this.workload.accounts }, (_, account) => account);
  }

  private async audit(stored: StoredLedger, accounts: number[], atEnd?: FinalAudits) {
    for (const load of this.loads(accounts)) {
      const loaded = await stored.accounts(load.map(accountIdOf));
      for (const account of load) {
        const accountId = accountIdOf(account);
        const rows = loaded.get(accountId)!;
        const records = this.workload.recordsOf(account);
        const audit = new AccountAudit(accountId, records, rows, this.receipts, this.findings);
        const reads = this.reads.get(account) ?? [];
        this.reads.delete(account);
        this.checked.reads += reads.length;
        audit.checkHistory(reads);
        if (!atEnd) continue;
        audit.checkEndings(atEnd.quarantine);
        atEnd.announcements?.check(account, rows.entries, records);
        for (const { reason, type } of rows.entries) this.outcomes.add(reason ?? type);
        this.checked.entries += rows.entries.length;
        this.checked.parked += rows.parked.length;
      }
    }
  }

  private *loads(accounts: number[]) {
    let load: number[] = [];
    let moves = 0;
    for (const account of accounts) {
      load.push(account);
      moves += this.workload.movesOf(account);
      if (moves < MOVES_PER_LOAD) continue;
      yield load;
      [load, moves] = [[], 0];
    }
    yield load;
  }
}
