import type { Pace } from '../../kernel/pace.js';
import type { Rejection } from '../../kernel/records.js';
import { Account, type AccountChange, type AccountState } from '../domain/account.js';
import type { Decoded } from './decode.js';
import type { LedgerTransaction } from './ledger-store.js';
import { recall } from './recall.js';

export interface Settlement {
  readonly receipts: Record<'posted' | 'declined' | 'parked' | 'duplicate' | 'deferred', number>;
  readonly conflicts: readonly Rejection[];
  readonly leftDraining: boolean;
}

/** Loads what the arrivals of locked accounts may meet, decides, and saves. */
export async function settle(
  transaction: LedgerTransaction,
  locked: readonly AccountState[],
  arrivals: Decoded['arrivals'],
  pace: Pace,
): Promise<Settlement> {
  const changes: AccountChange[] = [];
  const conflicts: Rejection[] = [];
  const receipts = { posted: 0, declined: 0, parked: 0, duplicate: 0, deferred: 0 };

  for (const dossier of await recall(transaction, locked, arrivals, pace)) {
    const account = new Account(dossier);
    for (const arrival of dossier.arrivals) {
      if (pace.step()) await pace.pause();
      const receipt = account.receive(arrival);
      if (typeof receipt === 'string') receipts[receipt]++;
      else conflicts.push({ record: arrival.source, ...receipt, subjectId: dossier.accountId });
    }
    const change = account.change();
    if (change) changes.push(change);
  }
  await transaction.save(changes);
  return { receipts, conflicts, leftDraining: changes.some(({ state }) => state.draining) };
}
