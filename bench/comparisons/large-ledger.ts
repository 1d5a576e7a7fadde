import { formatCount } from '../report/format.js';
import { GrowingLedger } from '../rig/growing-ledger.js';
import { type Comparison, inTurns, shared } from './comparison.js';
import { againstPlainDrain, measurePlainDrain, peakMemory } from './drain.js';

export const largeLedger = shared(async (rig) => {
  const ledger = await GrowingLedger.create(rig);
  return { ledger, filling: await ledger.drainNext(rig.sizes.ledgerEntries) };
});

export const largeLedgerDrain: Comparison = {
  name: 'large-ledger',
  summary: 'peak memory while filling a large ledger; then a drain into it, against the plain drain',
  async *run(rig) {
    const { events, ledgerEntries } = rig.sizes;
    // First, or autovacuum on the large ledger would slow the plain drain and flatter the ratio.
    await measurePlainDrain(rig);
    const { ledger, filling } = await largeLedger(rig);
    yield peakMemory(ledgerEntries, [filling]);
    // Each run continues the same accounts, and leaves the ledger larger for the next.
    const { product } = await inTurns(rig, { product: () => ledger.drainNext(events) });
    yield await againstPlainDrain(rig, `drain into a ledger of ${formatCount(ledgerEntries)}`, product, 0.6);
  },
};
