import { ModelAccount } from '../../test/support/model.js';
import { publish } from '../rig/backlog.js';
import type { Database } from '../rig/database.js';
import { drainInto } from '../rig/product.js';
import { type CardEvent, cardEvents } from '../workload/card-workload.js';
import { Fold } from '../workload/fold.js';
import { SHARE_OF_PLAIN_DRAIN } from './backlog-shapes.js';
import { type Comparison, inTurns } from './comparison.js';
import { againstPlainDrain } from './drain.js';

export const cards: Comparison = {
  name: 'cards',
  summary: 'a backlog of holds, captures, releases and reversals, against the plain drain',
  async *run(rig) {
    const events = () => cardEvents(rig.sizes, rig.sizes.events);
    await using topic = await rig.createTopic();
    await publish(rig, topic, events());
    const { expected, heldMinor } = foldCards(events());
    const { product } = await inTurns(rig, {
      async product() {
        await using database = await rig.createDatabase();
        const drain = await drainInto(rig, database, { topic, expected });
        await assertHeld(database, heldMinor);
        return drain;
      },
    });
    yield await againstPlainDrain(rig, 'holds, captures and reversals', product, SHARE_OF_PLAIN_DRAIN);
  },
};

/** By the tests' model, since the plain fold knows only credits and debits. */
function foldCards(events: Iterable<CardEvent>): { expected: Fold; heldMinor: number } {
  const expected = new Fold();
  const models = new Map<string, ModelAccount>();
  for (const event of events) {
    const { accountId, sequence } = event;
    if (!models.has(accountId)) models.set(accountId, new ModelAccount());
    const { balanceAfterMinor } = models.get(accountId)!.apply(event);
    expected.accounts.set(accountId, { balanceMinor: Number(balanceAfterMinor), sequence });
    expected.entries++;
  }
  const heldMinor = [...models.values()].reduce((sum, { standing }) => sum + Number(standing.heldMinor), 0);
  return { expected, heldMinor };
}

async function assertHeld(database: Database, heldMinor: number): Promise<void> {
  const sums = await database.query<{ sum: string | null }>(
    'SELECT sum(held_minor) FROM accounts UNION ALL SELECT sum(remaining_minor) FROM open_holds',
  );
  for (const { sum } of sums) {
    if (Number(sum) !== heldMinor) throw new Error(`The ledger holds ${sum} in all, not ${heldMinor}.`);
  }
}
