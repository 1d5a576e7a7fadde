import type { StatusView } from '../../ledger/adapters/http/status.controller.js';
import { report, table } from '../report.js';
import { connect, having } from './requests.js';

export async function status({ json }: { json?: true }): Promise<void> {
  report(having('partitions', await connect().get<StatusView>('/v1/status')), describe, json);
}

function describe(view: StatusView): string[] {
  const { topic, groupId, lag, openGaps, oldestGapSince, quarantinedRecords, partitions, lostRanges } = view;
  const facts = [
    ['topic', topic],
    ['group', groupId],
    ['lag', lag],
    ['open gaps', oldestGapSince ? `${openGaps}, the oldest since ${oldestGapSince}` : String(openGaps)],
    ['quarantined', String(quarantinedRecords)],
  ];
  return [
    ...table(facts, () => false),
    '',
    ...table([
      ['partition', 'next offset', 'end offset', 'lag'],
      ...partitions.map((each) => [String(each.partition), each.nextOffset, each.endOffset, each.lag]),
    ]),
    ...lostRanges.map(
      ({ partition, firstOffset, lastOffset, noticedAt }) =>
        `Kafka deleted offsets ${firstOffset} to ${lastOffset} of partition ${partition} unread (noticed ${noticedAt}).`,
    ),
  ];
}
