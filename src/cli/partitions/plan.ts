import { UserError } from '../../kernel/user-error.js';
import { loadSettings } from '../../platform/config/load-settings.js';
import { readTopic } from '../../platform/kafka/consumer/read-topic.js';
import { javaPartition } from '../../platform/kafka/producer/java-partition.js';
import { type Cluster, withCluster } from '../cluster.js';
import { counted } from '../publish/rows.js';
import { figure, percent, report } from '../report.js';
import { type Measurement, measurePartition } from './measure.js';
import { keyIdOf, recentStretches } from './sample.js';
import { partitionsFor, type Rates, remappedShare } from './sizing.js';

export interface PlanOptions extends Partial<Rates> {
  readonly produceRate: number;
  readonly consumeRate: number;
  readonly measure?: true;
  readonly recordBytes: number;
  readonly current?: number;
  readonly topic?: string;
  readonly sample: number;
  readonly json?: true;
}

interface Remap {
  readonly topic: string | null;
  readonly current: number;
  readonly calculatedShare: number;
  readonly sampledKeys: number;
  readonly sampledShare: number | null;
}

interface Plan extends Rates {
  readonly partitions: number;
  readonly measured: Measurement | null;
  readonly remap: Remap | null;
  readonly notes: readonly string[];
}

export async function plan(options: PlanOptions): Promise<void> {
  const { produceRate, consumeRate, current } = options;
  const settings = loadSettings();
  const measured = options.measure
    ? await withCluster(settings, (cluster) => measurePartition(cluster, options.recordBytes))
    : null;
  const partitionWriteRate = options.partitionWriteRate ?? measured?.writeRate;
  const partitionReadRate = options.partitionReadRate ?? measured?.readRate;
  if (partitionWriteRate === undefined || partitionReadRate === undefined)
    throw new UserError('Give --partition-write-rate and --partition-read-rate, or --measure.');
  const rates = { produceRate, consumeRate, partitionWriteRate, partitionReadRate };
  const partitions = partitionsFor(rates);

  const notes: string[] = [];
  if (options.partitionReadRate === undefined) {
    notes.push(
      "The measured read rate is the bare client's. A consumer that does work is slower: give its rate as --partition-read-rate.",
    );
  }
  let remap = current === undefined ? null : calculatedRemap(current, partitions);
  if (options.topic !== undefined || (!remap && settings.KAFKA_BROKERS !== undefined)) {
    const topic = options.topic ?? settings.ACCOUNT_EVENTS_TOPIC;
    try {
      remap = await withCluster(settings, (cluster) => sampledRemap(cluster, topic, partitions, options));
    } catch (error) {
      // The count stands without a topic that nobody asked about.
      if (options.topic !== undefined || !(error instanceof UserError)) throw error;
      notes.push(`No keys were sampled. ${error.message}`);
    }
  }
  if (!remap) notes.push('Give --current or --topic to see the share of keys that would move.');
  else if (remap.current > partitions)
    notes.push(`Kafka cannot take partitions from a topic, and the present ${remap.current} are enough.`);
  report<Plan>({ partitions, ...rates, measured, remap, notes }, describe, options.json);
}

function calculatedRemap(current: number, planned: number): Remap {
  const calculatedShare = remappedShare(current, planned);
  return { topic: null, current, calculatedShare, sampledKeys: 0, sampledShare: null };
}

async function sampledRemap(
  cluster: Cluster,
  topic: string,
  planned: number,
  options: PlanOptions,
): Promise<Remap> {
  const stretches = await recentStretches(cluster, topic, options.sample);
  const current = options.current ?? stretches.length;
  const keys = new Set<string>();
  let moved = 0;
  await readTopic(cluster.kafka, { ...cluster, topic, stretches }, ({ key }) => {
    if (key === null) return;
    const id = keyIdOf(key);
    if (keys.has(id)) return;
    keys.add(id);
    const bytes = Buffer.from(key);
    if (javaPartition(bytes, current) !== javaPartition(bytes, planned)) moved++;
  });
  const sampledShare = keys.size > 0 ? moved / keys.size : null;
  return { ...calculatedRemap(current, planned), topic, sampledKeys: keys.size, sampledShare };
}

function describe({ partitions, measured, remap, notes, ...rates }: Plan): string[] {
  const need = (verb: string, rate: number, partitionRate: number): string =>
    `  ${verb} ${figure(rate)}/s at ${figure(partitionRate)}/s a partition needs ${figure(rate / partitionRate)}`;
  const lines = [
    `${counted(partitions, 'partition')}: the larger need plus 20%, rounded up.`,
    need('producing', rates.produceRate, rates.partitionWriteRate),
    need('consuming', rates.consumeRate, rates.partitionReadRate),
  ];
  if (measured) {
    lines.push(
      `Measured with ${counted(measured.records, 'record')} of ${counted(measured.recordBytes, 'byte')} and replication ` +
        `${measured.replication}: ${figure(measured.writeRate)}/s written, ${figure(measured.readRate)}/s read.`,
    );
  }
  if (remap) {
    const { topic, current, calculatedShare, sampledKeys, sampledShare } = remap;
    lines.push(`Going from ${current} to ${partitions} remaps ${percent(calculatedShare)} of all keys.`);
    if (sampledShare !== null)
      lines.push(
        `Of ${counted(sampledKeys, 'key')} sampled from ${String(topic)}, it remaps ${percent(sampledShare)}.`,
      );
  }
  return [...lines, ...notes];
}
