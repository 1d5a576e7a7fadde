import { knownCurrencies } from '../../src/kernel/currencies.js';
import { ApplyBatch } from '../../src/ledger/application/apply-batch.js';
import { MemoryStore } from './memory-store.js';

/** The write path on a store in memory, fed from one partition. It answers in the model's terms. */
export class MemoryLedger {
  readonly store = new MemoryStore();
  readonly useCase = new ApplyBatch(this.store, knownCurrencies());

  offer(events: any[], firstOffset = this.store.nextOffset) {
    const place = { topic: 'events', partition: 0 };
    const records = events.map((event, index) => ({
      ...place,
      offset: firstOffset + BigInt(index),
      timestampMs: 0,
      key: Buffer.from(event.accountId),
      value: Buffer.from(JSON.stringify(event)),
    }));
    const stored = { nextOffset: firstOffset, fingerprint: '' };
    const reached = { nextOffset: firstOffset + BigInt(events.length), fingerprint: '' };
    return this.useCase.apply({
      records,
      spans: [{ ...place, groupId: 'ledger', firstOffset, stored, reached }],
    });
  }

  /** Drains finish only at the end, so batches meet them half done. */
  async consume(events: any[], batchSizes: number[]) {
    for (let start = 0, turn = 0; start < events.length; turn++) {
      const batch = events.slice(start, (start += batchSizes[turn % batchSizes.length]!));
      while (!(await this.offer(batch)).complete);
    }
    while (await this.useCase.continueDrains());
    return this;
  }

  entries(accountId: string) {
    return this.store.entries
      .filter(({ event }) => event.accountId === accountId)
      .map(
        ({ event: { sequence, eventId, type }, reason, balanceAfterMinor, changeMinor, driftChanged }) => ({
          sequence,
          eventId,
          type,
          reason,
          balanceAfterMinor: String(balanceAfterMinor),
          changeMinor: String(changeMinor),
          driftChanged,
        }),
      );
  }

  standing(accountId: string) {
    const account = this.store.accounts.get(accountId);
    return {
      currency: account?.currency ?? null,
      balanceMinor: String(account?.balanceMinor ?? 0),
      overdraftMinor: String(account?.overdraftMinor ?? 0),
      heldMinor: String(account?.heldMinor ?? 0),
      driftMinor: String(account?.driftMinor ?? 0),
      frozen: account?.frozen ?? false,
    };
  }
}
