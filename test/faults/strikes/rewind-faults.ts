import type { Random } from '../../../bench/workload/random.js';
import { dump, restore } from '../../support/database-tools.js';
import type { Rig } from '../rig/rig.js';
import { confirm, type Fault, randomPause } from './fault.js';

const LONGEST_REWIND = 10_000;

async function countEntries(rig: Rig): Promise<number> {
  return (await rig.ledger.sql('SELECT count(*)::int FROM processed_events'))[0].count;
}

/** The way back to a dump, from a ledger that has since gone past it. */
async function olderDump(rig: Rig, random: Random) {
  // A transaction that is open now may commit too late for the dump.
  const [{ since }] = await rig.ledger.sql(
    'SELECT min(xact_start) AS since FROM pg_stat_activity WHERE datname = current_database()',
  );
  const dumped = await dump(rig.ledger);
  const entriesAtMost = await countEntries(rig);
  await randomPause(random, 2_000);
  await rig.until('the ledger is past the dump', async () => (await countEntries(rig)) > entriesAtMost);
  const goBack = async () => {
    await rig.reader.across(async () => void (await restore(rig.ledger, dumped, '--clean')));
    rig.rewinds.push({ fromMs: since.getTime(), toMs: Date.now() });
  };
  return { goBack, entriesAtMost };
}

async function restoreWhileStopped(rig: Rig, random: Random) {
  const { goBack, entriesAtMost } = await olderDump(rig, random);
  await rig.fleet.stopAll();
  await goBack();
  confirm((await countEntries(rig)) <= entriesAtMost, 'the newer entries are gone');
}

async function restoreWhileRunning(rig: Rig, random: Random) {
  const tableId = async () => (await rig.ledger.sql("SELECT 'processed_events'::regclass::oid"))[0].oid;
  const { goBack } = await olderDump(rig, random);
  const before = await tableId();
  await goBack();
  confirm((await tableId()) !== before, 'the tables were replaced');
}

/** Kafka lets a group's offsets be changed only while it has no members. */
async function emptyGroup(rig: Rig) {
  await rig.fleet.stopAll();
  await rig.until('the group is empty', async () => {
    const { groups } = await rig.kafka.ask((admin) => admin.describeGroups([rig.ledger.groupId]));
    return groups[0]!.state === 'Empty';
  });
}

/** One partition skips what is unread, as with --to-latest; each of the others does that or goes back. */
async function resetGroupOffsets(rig: Rig, random: Random) {
  const { groupId, topic } = rig.ledger;
  await emptyGroup(rig);
  const stored = await rig.storedOffsets();
  const { ends } = rig.publisher.receipts;
  const unread = await rig.until('records are unread', () =>
    [...ends.keys()].find((partition) => ends.get(partition)! > stored.get(partition)!),
  );
  const wanted = [...ends].map(([partition, end]) => {
    const back = Math.max(0, stored.get(partition)! - random.below(LONGEST_REWIND));
    return { partition, offset: String(partition === unread || random.below(3) === 0 ? end : back) };
  });
  await rig.kafka.ask((admin) => admin.setOffsets({ groupId, topic, partitions: wanted }));
  const committed = await rig.groupOffsets();
  confirm(
    wanted.every(({ partition, offset }) => committed.get(partition) === Number(offset)),
    'the offsets have moved',
  );
}

async function deleteGroupOffsets(rig: Rig) {
  await emptyGroup(rig);
  await rig.kafka.ask((admin) => admin.deleteGroups([rig.ledger.groupId]));
  confirm(
    [...(await rig.groupOffsets()).values()].every((offset) => offset < 0),
    'the offsets are gone',
  );
}

export const REWIND_FAULTS: Fault[] = [
  { strike: restoreWhileStopped, target: 'everything', weight: 0, early: true },
  { strike: restoreWhileRunning, target: 'everything', weight: 1, early: true },
  { strike: deleteGroupOffsets, target: 'everything', weight: 0, early: true },
  { strike: resetGroupOffsets, target: 'everything', weight: 1 },
];
