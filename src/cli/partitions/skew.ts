import { loadSettings } from '../../platform/config/load-settings.js';
import { readTopic } from '../../platform/kafka/consumer/read-topic.js';
import { type Cluster, withCluster } from '../cluster.js';
import { counted } from '../publish/rows.js';
import { figure, percent, report, table } from '../report.js';
import { keyIdOf, keyTextOf, recentStretches } from './sample.js';

export interface SkewOptions {
  readonly topic?: string;
  readonly sample: number;
  readonly top: number;
  readonly json?: true;
}

interface Load {
  records: number;
  bytes: number;
}

interface Skew extends Load {
  readonly topic: string;
  readonly keys: number;
  readonly keyless: { records: number; share: number };
  /** The busiest partition's records over the mean. */
  readonly imbalance: number;
  readonly partitions: (Load & { partition: number; share: number })[];
  readonly hottestKeys: { key: string; records: number; share: number; partitions: number[] }[];
}

export async function skew(options: SkewOptions): Promise<void> {
  const settings = loadSettings();
  const topic = options.topic ?? settings.ACCOUNT_EVENTS_TOPIC;
  report(await withCluster(settings, (cluster) => skewOf(cluster, topic, options)), describe, options.json);
}

async function skewOf(cluster: Cluster, topic: string, { sample, top }: SkewOptions): Promise<Skew> {
  const stretches = await recentStretches(cluster, topic, sample);
  const loads = new Map(stretches.map(({ partition }) => [partition, { records: 0, bytes: 0 }]));
  const keys = new Map<string, { records: number; partitions: number[] }>();
  const total = { records: 0, bytes: 0 };
  let keyless = 0;
  await readTopic(cluster.kafka, { ...cluster, topic, stretches }, ({ partition, key, size }) => {
    for (const load of [total, loads.get(partition) as Load]) {
      load.records++;
      load.bytes += size;
    }
    if (key === null) {
      keyless++;
      return;
    }
    const id = keyIdOf(key);
    const seen = keys.get(id) ?? { records: 0, partitions: [partition] };
    if (seen.records++ === 0) keys.set(id, seen);
    if (!seen.partitions.includes(partition)) seen.partitions.push(partition);
  });

  const shareOf = (records: number): number => records / (total.records || 1);
  const partitions = [...loads].map(([partition, load]) => ({
    partition,
    ...load,
    share: shareOf(load.records),
  }));
  return {
    topic,
    ...total,
    keys: keys.size,
    keyless: { records: keyless, share: shareOf(keyless) },
    imbalance: Math.max(...partitions.map(({ share }) => share)) * partitions.length,
    partitions,
    hottestKeys: [...keys]
      .sort(
        ([firstId, first], [secondId, second]) =>
          second.records - first.records || (firstId < secondId ? -1 : 1),
      )
      .slice(0, top)
      .map(([id, { records, partitions }]) => ({
        key: keyTextOf(id),
        records,
        share: shareOf(records),
        partitions: partitions.sort((first, second) => first - second),
      })),
  };
}

function describe({ topic, records, keys, keyless, imbalance, partitions, hottestKeys }: Skew): string[] {
  if (records === 0) return [`${topic} has no committed records to sample.`];
  const loadRows = partitions.map((load) => [
    ...[load.partition, load.records, load.bytes].map(figure),
    percent(load.share),
  ]);
  const keyRows = hottestKeys.map((hot) => [
    hot.key,
    figure(hot.records),
    percent(hot.share),
    hot.partitions.join(','),
  ]);
  return [
    `${topic}: the newest ${counted(records, 'record')}, with ${counted(keys, 'key')}.`,
    '',
    ...table([['partition', 'records', 'bytes', 'share'], ...loadRows]),
    '',
    `The busiest partition has ${imbalance.toFixed(2)} times the mean.`,
    `Without a key: ${counted(keyless.records, 'record')} (${percent(keyless.share)}).`,
    ...(keyRows.length > 0 ? ['', ...table([['key', 'records', 'share', 'partitions'], ...keyRows])] : []),
  ];
}
