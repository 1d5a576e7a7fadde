import { type Listing, listText, print, tableOf, write } from './output.js';
import { connect, having, listed, pages, type Query, withQuery } from './requests.js';

export interface RepairOptions {
  readonly reason: string;
  readonly waitMs?: number;
  readonly json?: true;
}

export interface RepairsOptions {
  readonly account?: string;
  readonly newest?: true;
  readonly json?: true;
}

interface Repair {
  readonly action: string;
  readonly accountId: string | null;
  readonly sequence: number | null;
  readonly target: { topic: string; partition: number; offset: string } | null;
  readonly by: string;
  readonly reason: string;
  readonly requestedAt: string;
  readonly outcome: 'applied' | 'needless' | 'refused' | 'pending';
  readonly detail: string | null;
}

const PENDING_EXIT_CODE = 2;

const REPAIRS: Listing<Repair> = {
  whenEmpty: 'No repairs.',
  columns: [
    { title: 'requested', cell: ({ requestedAt }) => requestedAt },
    { title: 'action', cell: ({ action }) => action },
    { title: 'account', cell: ({ accountId }) => accountId },
    { title: 'sequence', isFigure: true, cell: ({ sequence }) => sequence },
    {
      title: 'record',
      cell: ({ target }) => target && `${target.topic}/${target.partition}@${target.offset}`,
    },
    { title: 'by', cell: ({ by }) => by },
    { title: 'outcome', cell: ({ outcome, detail }) => (detail ? `${outcome}: ${detail}` : outcome) },
    { title: 'reason', cell: ({ reason }) => reason },
  ],
};

export function listRepairs({ account, newest, json }: RepairsOptions): Promise<void> {
  const query = { accountId: account, order: newest && 'newest' };
  return print(listText(listed('/v1/repairs', query), REPAIRS, json));
}

export async function repairOne(
  path: string,
  { reason, waitMs, json }: RepairOptions,
  fields = {},
): Promise<void> {
  const body = JSON.stringify({ ...fields, reason });
  const repair = having('outcome', await connect().post<Repair>(withQuery(path, { waitMs }), body));
  await write(`${json ? JSON.stringify(repair) : tableOf(REPAIRS.columns, [repair]).join('\n')}\n`);
  conclude(new Set([repair.outcome]));
}

export async function repairMatching(
  path: string,
  filter: Query,
  { reason, waitMs, json }: RepairOptions,
): Promise<void> {
  const client = connect();
  const outcomes = new Set<Repair['outcome']>();
  async function* repaired(): AsyncGenerator<Repair[]> {
    const body = JSON.stringify({ reason });
    for await (const repairs of pages<Repair>((after) =>
      client.post(withQuery(path, { ...filter, waitMs, after }), body),
    )) {
      for (const { outcome } of repairs) outcomes.add(outcome);
      yield repairs;
    }
  }
  // Unlike a listing, this goes on to the last page when nobody reads the output.
  for await (const text of listText(repaired(), { ...REPAIRS, whenEmpty: 'No open record matches.' }, json))
    await write(text);
  conclude(outcomes);
}

function conclude(outcomes: ReadonlySet<Repair['outcome']>): void {
  if (outcomes.has('pending')) {
    console.error('What is pending is safe in Kafka. "convoy-ledger repairs" will show its outcome.');
    process.exitCode = PENDING_EXIT_CODE;
  }
  if (outcomes.has('refused')) {
    console.error('The records whose repair was refused are still open.');
    process.exitCode = 1;
  }
}
