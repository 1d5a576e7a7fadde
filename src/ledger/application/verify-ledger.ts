import { type Evidence, Recount, type StoredAccount } from '../domain/recount.js';

/** The port to the whole ledger as it stood at one moment. Everything comes in pages. */
export interface LedgerSnapshot {
  /** By account, and within one in the order applied. */
  entries(): AsyncIterable<Evidence[]>;
  idsWithoutEntries(): AsyncIterable<string[]>;
  accounts(accountIds: readonly string[]): Promise<StoredAccount[]>;
}

export interface Difference {
  readonly accountId: string;
  readonly difference: string;
}

/** Recomputes every account from its entries, in memory that does not grow with the ledger. */
export async function verifyLedger(
  snapshot: LedgerSnapshot,
  report: (difference: Difference) => void,
): Promise<{ accounts: number; entries: number; differences: number }> {
  const totals = { accounts: 0, entries: 0, differences: 0 };
  const conclude = async (recounts: readonly Recount[]): Promise<void> => {
    const stored = await snapshot.accounts(recounts.map(({ accountId }) => accountId));
    recounts.forEach((recount, index) => {
      const difference = recount.differenceFrom(stored[index] as StoredAccount);
      totals.accounts++;
      if (difference === null) return;
      totals.differences++;
      report({ accountId: recount.accountId, difference });
    });
  };

  const open: Recount[] = [];
  for await (const page of snapshot.entries()) {
    for (const evidence of page) {
      const { accountId } = evidence.entry.event;
      if (open.at(-1)?.accountId !== accountId) open.push(new Recount(accountId));
      open.at(-1)?.add(evidence);
    }
    totals.entries += page.length;
    // The last account may go on in the next page.
    await conclude(open.splice(0, open.length - 1));
  }
  await conclude(open);
  for await (const ids of snapshot.idsWithoutEntries()) await conclude(ids.map((id) => new Recount(id)));
  return totals;
}
