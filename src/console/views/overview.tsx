import type { JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { Status } from '../api/types.js';
import { usePoll } from '../api/use-poll.js';
import { Time } from '../components/cells.js';
import { Chart, type Point } from '../components/chart.js';
import { Figure } from '../components/figure.js';
import { Loaded } from '../components/states.js';
import { Table } from '../components/table.js';
import { counted, formatAge, formatCount, formatRate } from '../format.js';
import { linkTo } from '../route.js';
import { Gaps } from './gaps.js';

const WINDOW_MS = 300_000;

interface Sample {
  readonly atMs: number;
  readonly read: bigint;
  readonly lag: string;
}

function useSamples(status: Status): Sample[] {
  const [samples, setSamples] = useState<Sample[]>([]);
  useEffect(() => {
    const read = status.partitions.reduce((sum, { nextOffset }) => sum + BigInt(nextOffset), 0n);
    const sample = { atMs: Date.now(), read, lag: status.lag };
    setSamples((kept) => [...kept.filter(({ atMs }) => sample.atMs - atMs < WINDOW_MS), sample]);
  }, [status]);
  return samples;
}

function throughputOf(samples: Sample[]): Point[] {
  return samples.slice(1).map(({ atMs, read }, index) => {
    const before = samples[index] as Sample;
    // Offsets go back when a database is restored.
    const value = Math.max(0, (Number(read - before.read) * 1000) / Math.max(1, atMs - before.atMs));
    return { atMs, value, text: formatRate(value) };
  });
}

export function Overview(): JSX.Element {
  return <Loaded polled={usePoll<Status>('status')}>{(status) => <Group status={status} />}</Loaded>;
}

function Group({ status }: { status: Status }): JSX.Element {
  const { openGaps, oldestGapSince, quarantinedRecords, lostRanges } = status;
  const samples = useSamples(status);
  const throughput = throughputOf(samples);
  return (
    <>
      <div class="figures">
        <Figure
          label="Throughput"
          value={throughput.at(-1)?.text ?? '…'}
          note="records a second"
          href={linkTo('convoy')}
        />
        <Figure
          label="Lag"
          value={formatCount(status.lag)}
          note={`over ${counted(status.partitions.length, 'partition')}`}
          href={linkTo('convoy')}
        />
        <Figure
          label="Open gaps"
          value={formatCount(openGaps)}
          note={oldestGapSince ? `the oldest for ${formatAge(oldestGapSince)}` : 'no account is waiting'}
          tone={openGaps > 0 && 'warn'}
          href={linkTo('gaps')}
        />
        <Figure
          label="Quarantined"
          value={formatCount(quarantinedRecords)}
          note="unresolved account records"
          tone={quarantinedRecords > 0 && 'warn'}
          href={linkTo('quarantine')}
        />
      </div>
      <div class="charts">
        <Chart title="Records read a second" points={throughput} />
        <Chart
          title="Lag, in offsets"
          points={samples.map(({ atMs, lag }) => ({ atMs, value: Number(lag), text: formatCount(lag) }))}
        />
      </div>
      {lostRanges.length > 0 && (
        <>
          <h2>Lost offsets</h2>
          <p class="notice bad">
            Kafka deleted these records before they were read. Their producers must send them again.
          </p>
          <Table
            label="Lost offsets"
            rows={lostRanges}
            keyOf={(range) => `${range.partition} ${range.firstOffset}`}
            columns={[
              ['Partition', (range) => range.partition],
              ['Offsets', (range) => `${range.firstOffset} to ${range.lastOffset}`],
              ['Noticed (UTC)', (range) => <Time at={range.noticedAt} />],
            ]}
          />
        </>
      )}
      {openGaps > 0 && (
        <>
          <h2>Waiting accounts</h2>
          <Gaps />
        </>
      )}
      <p class="note">
        Topic {status.topic}, group {status.groupId}.
      </p>
    </>
  );
}
