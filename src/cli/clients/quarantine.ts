import { UserError } from '../../kernel/user-error.js';
import { type Column, listText, print } from './output.js';
import { repairMatching, repairOne, type RepairOptions } from './repairs.js';
import { listed, type Query } from './requests.js';

export interface QuarantineOptions {
  readonly account?: string;
  readonly cause?: string;
  readonly stream?: string;
  readonly resolved?: true;
  readonly json?: true;
}

interface Quarantined {
  readonly id: string;
  readonly accountId: string | null;
  readonly reason: string;
  readonly detail: string;
  readonly source: { partition: number; offset: string };
  readonly quarantinedAt: string;
  readonly resolution: string | null;
}

const COLUMNS: Column<Quarantined>[] = [
  { title: 'id', isFigure: true, cell: ({ id }) => id },
  { title: 'quarantined', cell: ({ quarantinedAt }) => quarantinedAt },
  { title: 'account', cell: ({ accountId }) => accountId },
  { title: 'partition', isFigure: true, cell: ({ source }) => source.partition },
  { title: 'offset', isFigure: true, cell: ({ source }) => source.offset },
  { title: 'status', cell: ({ resolution }) => resolution ?? 'open' },
  { title: 'cause', cell: ({ reason, detail }) => `${reason}: ${detail}` },
];

export function listQuarantine(options: QuarantineOptions): Promise<void> {
  const query = { ...filterOf(options), status: options.resolved && 'resolved' };
  const listing = { columns: COLUMNS, whenEmpty: 'No quarantined records.' };
  return print(listText(listed('/v1/quarantine', query), listing, options.json));
}

export function repairQuarantine(
  action: 'retry' | 'dismiss',
  id: string | undefined,
  options: QuarantineOptions & RepairOptions & { all?: true },
): Promise<void> {
  if (options.resolved) throw new UserError('--resolved is for the list: only open records can be repaired.');
  const filter = filterOf(options);
  const isFiltered = options.all ?? Object.values(filter).some((value) => value !== undefined);
  if (isFiltered === (id !== undefined))
    throw new UserError("Give either a record's id, or a filter: --account, --cause, --stream or --all.");
  return id === undefined
    ? repairMatching(`/v1/quarantine/${action}`, filter, options)
    : repairOne(`/v1/quarantine/${encodeURIComponent(id)}/${action}`, options);
}

function filterOf({ account, cause, stream }: QuarantineOptions): Query {
  return { accountId: account, reason: cause, stream };
}
