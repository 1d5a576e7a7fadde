import type { JSX } from 'preact';
import type { Delivery, Entry, Page } from '../api/types.js';
import { usePoll } from '../api/use-poll.js';
import { AccountLink, Badge, Note, Payload, Time } from '../components/cells.js';
import { Filters } from '../components/filters.js';
import { Empty, Loaded } from '../components/states.js';
import { List } from '../components/table.js';
import { formatMoney, formatSource } from '../format.js';
import { ActionButton, useMayRepair } from '../repairs/action-dialog.js';
import { replayDelivery } from '../repairs/actions.js';
import type { Route } from '../route.js';

export function Webhooks(route: Route): JSX.Element {
  return (
    <Loaded polled={usePoll<Page<{ source: string }>>('webhooks')}>
      {({ items }) =>
        items.length > 0 ? (
          <Deliveries route={route} sources={items.map(({ source }) => source)} />
        ) : (
          <Empty>No webhook delivery has been stored.</Empty>
        )
      }
    </Loaded>
  );
}

function Deliveries({ route, sources }: { route: Route; sources: string[] }): JSX.Element {
  const { source = sources[0] ?? '', status, key, correlationId } = route.query;
  return (
    <>
      <Filters
        route={route}
        fields={[
          { name: 'source', label: 'Source', choices: sources },
          { name: 'status', label: 'Status', choices: ['', 'stored', 'mapped', 'failed', 'conflict'] },
          { name: 'key', label: 'Idempotency key' },
          { name: 'correlationId', label: 'Correlation id' },
        ]}
      />
      <List<Delivery>
        label="Deliveries"
        path={`webhooks/${encodeURIComponent(source)}/deliveries`}
        query={{ status, key, correlationId, order: 'newest' }}
        empty="No delivery matches."
        keyOf={(delivery) => delivery.id}
        columns={[
          ['Received (UTC)', (delivery) => <Time at={delivery.receivedAt} />],
          [
            'Delivery',
            (delivery) => (
              <>
                <span class="id">{delivery.key}</span>
                <Note>{delivery.correlationIds.join(', ')}</Note>
                <Payload label="Body" base64={delivery.bodyBase64} />
              </>
            ),
            'prose',
          ],
          [
            'Status',
            ({ status, cause, replayedBy }) => (
              <>
                <Badge code={status} />
                <Note>{cause}</Note>
                <Note>{replayedBy && `replayed by ${replayedBy}`}</Note>
              </>
            ),
          ],
          [
            'Entries',
            ({ entries }) =>
              entries.map((entry) => <EntryLine key={formatSource(entry.source)} {...entry} />),
          ],
          useMayRepair() && [
            'Repair',
            (delivery) => delivery.status !== 'mapped' && <ActionButton action={replayDelivery(delivery)} />,
            'actions',
          ],
        ]}
      />
    </>
  );
}

function EntryLine({ accountId, type, amountMinor, currency, outcome }: Entry): JSX.Element {
  return (
    <div>
      <AccountLink id={accountId} />
      <Note>
        {type} {amountMinor !== null && formatMoney(amountMinor, currency)}, {outcome}
      </Note>
    </div>
  );
}
