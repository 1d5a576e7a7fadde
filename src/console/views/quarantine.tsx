import type { JSX } from 'preact';
import type { Quarantined } from '../api/types.js';
import { usePoll } from '../api/use-poll.js';
import { AccountLink, Badge, Payload, Time, UserLink } from '../components/cells.js';
import { Filters, STREAMS } from '../components/filters.js';
import { Empty, Loaded } from '../components/states.js';
import { type Column, List, Table } from '../components/table.js';
import { formatSource } from '../format.js';
import { ActionButton, useMayRepair } from '../repairs/action-dialog.js';
import { type Resolution, resolveMatching, resolveRecord } from '../repairs/actions.js';
import { linkTo, type Route } from '../route.js';

const TABLE = { label: 'Quarantined records', keyOf: (record: Quarantined) => record.id };

export function Quarantine(route: Route): JSX.Element {
  const { record = '', stream = 'accounts', accountId, reason, status = 'open' } = route.query;
  const filter = { stream, accountId, reason };
  const isOpen = status === 'open';
  const possible: Resolution[] = stream === 'accounts' ? ['retry', 'dismiss'] : ['dismiss'];
  const resolutions = useMayRepair() && isOpen ? possible : [];
  const columns = columnsOf(stream, isOpen, resolutions);
  if (/^[1-9]\d*$/.test(record))
    return <OneRecord id={record} query={{ stream, status }} columns={columns} />;
  return (
    <>
      <Filters
        route={route}
        fields={[
          { name: 'stream', label: 'Stream', choices: STREAMS },
          { name: 'status', label: 'Status', choices: ['open', 'resolved'] },
          { name: 'reason', label: 'Cause', choices: ['', 'invalid', 'conflict', 'already_open'] },
          { name: 'accountId', label: stream === 'risk' ? 'User id' : 'Account id' },
        ]}
      >
        {resolutions.length > 0 &&
          resolutions.map((each) => <ActionButton key={each} action={resolveMatching(each, filter)} />)}
      </Filters>
      <List<Quarantined>
        {...TABLE}
        path="quarantine"
        query={{ ...filter, status }}
        empty={`No ${status} record matches.`}
        columns={columns}
      />
    </>
  );
}

interface OneRecordProps {
  id: string;
  query: { stream: string; status: string };
  columns: (Column<Quarantined> | false)[];
}

function OneRecord({ id, query, columns }: OneRecordProps): JSX.Element {
  const polled = usePoll<Quarantined>(`quarantine/${id}`);
  return (
    <>
      <Loaded polled={polled}>
        {(record) =>
          (record.resolution ? 'resolved' : 'open') === query.status ? (
            <Table {...TABLE} columns={columns} rows={[record]} />
          ) : (
            <Empty>
              Record {id} is not {query.status}.
            </Empty>
          )
        }
      </Loaded>
      <p>
        <a href={linkTo('quarantine', query)}>All {query.status} records</a>
      </p>
    </>
  );
}

function columnsOf(
  stream: string,
  isOpen: boolean,
  resolutions: Resolution[],
): (Column<Quarantined> | false)[] {
  const [subject, Subject] = stream === 'risk' ? ['User', UserLink] : ['Account', AccountLink];
  return [
    ['Record', (record) => record.id],
    [
      subject,
      (record) =>
        record.accountId === null ? <span class="quiet">unknown</span> : <Subject id={record.accountId} />,
    ],
    [
      'Cause',
      (record) => (
        <>
          <Badge code={record.reason} /> {record.detail}
          <Payload label="Value" base64={record.valueBase64 ?? ''} note={formatSource(record.source)} />
        </>
      ),
      'prose',
    ],
    ['Since (UTC)', (record) => <Time at={record.quarantinedAt} />],
    !isOpen && ['Resolution', ({ resolution }) => resolution && <Badge code={resolution} />],
    resolutions.length > 0 && [
      'Repair',
      ({ id }) => resolutions.map((each) => <ActionButton key={each} action={resolveRecord(each, id)} />),
      'actions',
    ],
  ];
}
