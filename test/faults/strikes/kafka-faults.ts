import type { Random } from '../../../bench/workload/random.js';
import type { Rig } from '../rig/rig.js';
import { confirm, type Fault } from './fault.js';

const RAISED_PARTITIONS = 12;

const whole = (rig: Rig) => rig.until('every replica is in sync', () => rig.kafka.isWhole());

async function restartBroker(rig: Rig, random: Random) {
  const node = random.pick(rig.kafka.nodes);
  await node.stop();
  await node.start();
  await whole(rig);
}

async function killAllBrokers(rig: Rig) {
  await Promise.all(rig.kafka.nodes.map((node) => node.kill()));
  await Promise.all(rig.kafka.nodes.map((node) => node.start()));
  await whole(rig);
}

async function killLeader(rig: Rig, random: Random) {
  await whole(rig);
  const partitions = () => rig.kafka.partitionsOf(rig.ledger.topic);
  const dead = random.pick(await partitions()).leader;
  const node = rig.kafka.nodes[dead - 1]!;
  await node.kill();
  await rig.until('other brokers lead', async () =>
    (await partitions()).every(({ leader }) => leader > 0 && leader !== dead),
  );
  // On the two brokers that are left.
  await rig.flowing();
  await node.start();
  await whole(rig);
}

async function raisePartitions(rig: Rig) {
  const { topic } = rig.ledger;
  await rig.kafka.ask((admin) =>
    admin.createPartitions({ topicPartitions: [{ topic, count: RAISED_PARTITIONS }] }),
  );
  // From here on most keys go to another partition, and overtake what waits in their old one.
  rig.publisher.partitions = RAISED_PARTITIONS;
  await rig.until(
    'every partition has records',
    () => rig.publisher.receipts.ends.size === RAISED_PARTITIONS,
  );
  await rig.caughtUp();
  confirm((await rig.storedOffsets()).size === RAISED_PARTITIONS, 'the new partitions are read');
}

export const KAFKA_FAULTS: Fault[] = [
  { strike: restartBroker, target: 'kafka', weight: 1 },
  { strike: killAllBrokers, target: 'kafka', weight: 1 },
  { strike: killLeader, target: 'kafka', weight: 2, needs: 'a cluster' },
  // Alone, so that no rebalance of another cause can do the noticing for it.
  { strike: raisePartitions, target: 'everything', weight: 0 },
];
