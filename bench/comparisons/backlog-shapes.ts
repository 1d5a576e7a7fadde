import type { Sizes } from '../options.js';
import { formatCount } from '../report/format.js';
import { type BacklogShape, publishBacklog } from '../rig/backlog.js';
import { drain, drainInto } from '../rig/product.js';
import { type Comparison, inTurns } from './comparison.js';
import { againstPlainDrain, plainBacklog } from './drain.js';

export const SHARE_OF_PLAIN_DRAIN = 0.5;

function shapeComparison(
  name: string,
  summary: string,
  describe: (sizes: Sizes) => { work: string } & Partial<BacklogShape>,
): Comparison {
  return {
    name,
    summary: `${summary}, against the plain drain`,
    async *run(rig) {
      const { work, ...differences } = describe(rig.sizes);
      await using backlog = await publishBacklog(rig, differences);
      const { product } = await inTurns(rig, { product: () => drain(rig, backlog) });
      yield await againstPlainDrain(rig, work, product, SHARE_OF_PLAIN_DRAIN);
    },
  };
}

export const manyAccounts = shapeComparison('many-accounts', 'a backlog of mostly new accounts', (sizes) => ({
  work: `accounts picked from ${formatCount(sizes.manyAccounts)}`,
  accounts: sizes.manyAccounts,
}));

export const skewed = shapeComparison('skewed', 'a backlog whose accounts are Zipf-like', () => ({
  work: 'skewed accounts',
  skewed: true,
}));

export const unnumbered = shapeComparison('unnumbered', 'a backlog with no sequence numbers', () => ({
  work: 'unnumbered events',
  unnumbered: true,
}));

export const noKeys = shapeComparison('no-keys', 'a backlog spread round-robin, with null keys', () => ({
  work: 'no keys',
  placement: 'round-robin without keys',
}));

export const announced: Comparison = {
  name: 'announced',
  summary: 'a backlog with ENTRIES_TOPIC on, until every entry is announced, against the plain drain',
  async *run(rig) {
    const backlog = await plainBacklog(rig);
    const { product } = await inTurns(rig, {
      async product() {
        await using entries = await rig.createTopic();
        return await drain(rig, { ...backlog, entries });
      },
    });
    yield await againstPlainDrain(rig, 'every entry announced', product, SHARE_OF_PLAIN_DRAIN);
  },
};

export const duplicates: Comparison = {
  name: 'duplicates',
  summary: 'a replay of events that the ledger already holds, against the plain drain',
  async *run(rig) {
    const backlog = await plainBacklog(rig);
    await using database = await rig.createDatabase();
    await drainInto(rig, database, backlog);
    const { replay } = await inTurns(rig, { replay: () => drainInto(rig, database, backlog) });
    yield await againstPlainDrain(rig, 'all duplicates', replay, SHARE_OF_PLAIN_DRAIN);
  },
};
