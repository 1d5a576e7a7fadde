import type { JSX } from 'preact';
import type { Quarantined } from '../api/types.js';
import { AccountLink, Badge, Payload, Time, UserLink } from '../components/cells.js';
import { Filters, STREAMS } from '../components/filters.js';
import { List } from '../components/table.js';
import { formatSource } from '../format.js';
import { ActionButton, useMayRepair } from '../repairs/action-dialog.js';
import { resolveMatching, resolveRecord } from '../repairs/actions.js';
import type { Route } from '../route.js';

export function Quarantine(route: Route): JSX.Element {
  const { stream = 'accounts', accountId, reason, status = 'open' } = route.query;
  const filter = { stream, accountId, reason };
  const isOpen = status === 'open';
  const offersRepairs = useMayRepair() && isOpen;
  const resolutions = stream === 'accounts' ? (['retry', 'dismiss'] as const) : (['dismiss'] as const);
  const [subject, Subject] = stream === 'risk' ? ['User', UserLink] : ['Account', AccountLink];
  return (
    <>
      <div class="toolbar">
        <Filters
          route={route}
          fields={[
            { name: 'stream', label: 'Stream', choices: STREAMS },
            { name: 'status', label: 'Status', choices: ['open', 'resolved'] },
            { name: 'reason', label: 'Cause', choices: ['', 'invalid', 'conflict', 'already_open'] },
            { name: 'accountId', label: `${subject} id` },
          ]}
        />
        {offersRepairs && (
          <div class="buttons">
            {resolutions.map((each) => (
              <ActionButton key={each} action={resolveMatching(each, filter)} />
            ))}
          </div>
        )}
      </div>
      <List<Quarantined>
        label="Quarantined records"
        path="quarantine"
        query={{ ...filter, status }}
        empty={`No ${status} record matches.`}
        keyOf={(record) => record.id}
        columns={[
          ['Record', (record) => record.id],
          [
            subject,
            (record) =>
              record.accountId === null ? (
                <span class="quiet">unknown</span>
              ) : (
                <Subject id={record.accountId} />
              ),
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
          offersRepairs && [
            'Repair',
            ({ id }) =>
              resolutions.map((each) => <ActionButton key={each} action={resolveRecord(each, id)} />),
            'actions',
          ],
        ]}
      />
    </>
  );
}
