import { formatCount } from '../report/format.js';
import { publishBacklog } from '../rig/backlog.js';
import { drain } from '../rig/product.js';
import { AUTO_COMMIT, textbookRate } from '../rig/references.js';
import { type Comparison, inTurns } from './comparison.js';
import { ratesOf } from './drain.js';

export const hotAccount: Comparison = {
  name: 'hot-account',
  summary: 'one account on one partition, against the textbook and against many accounts on one partition',
  async *run(rig) {
    await using oneAccount = await publishBacklog(rig, { partitions: 1, accounts: 1 });
    await using allAccounts = await publishBacklog(rig, { partitions: 1 });
    const { hot, cold, textbook, autoCommit } = await inTurns(rig, {
      hot: () => drain(rig, oneAccount),
      cold: () => drain(rig, allAccounts),
      textbook: () => textbookRate(rig, oneAccount, 'each event'),
      autoCommit: () => textbookRate(rig, oneAccount, 'auto'),
    });
    const drained = { work: 'one account on one partition', unit: 'events/s', productRuns: ratesOf(hot) };
    const coldName = `${formatCount(rig.sizes.accounts)} accounts`;
    yield { ...drained, referenceName: 'textbook', referenceRuns: textbook, target: { atLeast: 80 } };
    yield { ...drained, referenceName: AUTO_COMMIT, referenceRuns: autoCommit, target: { atLeast: 80 } };
    yield { ...drained, referenceName: coldName, referenceRuns: ratesOf(cold), target: { atLeast: 1 } };
  },
};
