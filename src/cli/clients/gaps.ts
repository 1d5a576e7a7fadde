import { type Listing, listText, print } from './output.js';
import { repairOne, type RepairOptions } from './repairs.js';
import { accountPath, listed } from './requests.js';

interface Gap {
  readonly accountId: string;
  readonly missingSequence: number;
  readonly parkedEvents: number;
  readonly since: string;
  readonly probableCause: { id: string; reason: string; detail: string } | null;
}

const GAPS: Listing<Gap> = {
  whenEmpty: 'No gaps.',
  columns: [
    { title: 'account', cell: ({ accountId }) => accountId },
    { title: 'missing', isFigure: true, cell: ({ missingSequence }) => missingSequence },
    { title: 'parked', isFigure: true, cell: ({ parkedEvents }) => parkedEvents },
    { title: 'since', cell: ({ since }) => since },
    {
      title: 'probable cause',
      cell: ({ probableCause: cause }) =>
        cause && `quarantined record ${cause.id}, ${cause.reason}: ${cause.detail}`,
    },
  ],
};

export function listGaps({ json }: { json?: true }): Promise<void> {
  return print(listText(listed('/v1/gaps'), GAPS, json));
}

export function skip(accountId: string, sequence: number, options: RepairOptions): Promise<void> {
  return repairOne(`${accountPath(accountId)}/gap/skip`, options, { sequence });
}

export function dismiss(accountId: string, sequence: number, options: RepairOptions): Promise<void> {
  return repairOne(`${accountPath(accountId)}/parked/${sequence}/dismiss`, options);
}
