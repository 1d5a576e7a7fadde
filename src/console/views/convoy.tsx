import type { JSX } from 'preact';
import { withQuery } from '../api/client.js';
import type { Lane, Page } from '../api/types.js';
import { usePoll } from '../api/use-poll.js';
import { AccountLink, Badge, Note, UserLink } from '../components/cells.js';
import { Filters, STREAMS } from '../components/filters.js';
import { Empty, Loaded } from '../components/states.js';
import { Table } from '../components/table.js';
import { formatCount, formatRate } from '../format.js';
import type { Route } from '../route.js';

/** Keeps a few records of lag from filling a lane. */
const SHORTEST_SCALE = 100;

export function Convoy(route: Route): JSX.Element {
  const { stream = 'accounts' } = route.query;
  return (
    <>
      <Filters route={route} fields={[{ name: 'stream', label: 'Stream', choices: STREAMS }]} />
      <Loaded polled={usePoll<Page<Lane>>(withQuery('lanes', { stream }))}>
        {({ items }) =>
          items.length > 0 ? (
            <Lanes lanes={items} stream={stream} />
          ) : (
            <Empty>This stream has no topic.</Empty>
          )
        }
      </Loaded>
    </>
  );
}

function Lanes({ lanes, stream }: { lanes: Lane[]; stream: string }): JSX.Element {
  const scale = Math.max(SHORTEST_SCALE, ...lanes.map(({ lag }) => Number(lag)));
  const Subject = stream === 'risk' ? UserLink : AccountLink;
  return (
    <Table
      label="Lanes"
      rows={lanes}
      keyOf={(lane) => lane.partition}
      columns={[
        ['Partition', (lane) => <span class="lane-number">{lane.partition}</span>],
        [
          'Owner',
          (lane) =>
            lane.owner === null ? (
              <Badge code="no owner" tone="warn" />
            ) : (
              <span class="id">{lane.owner}</span>
            ),
        ],
        [
          'Lag',
          (lane) => (
            <>
              <strong>{lane.lag === '0' ? 'Caught up' : `${formatCount(lane.lag)} behind`}</strong>
              <progress
                class="lane"
                max={scale}
                value={Number(lane.lag)}
                aria-label={`Lag of partition ${lane.partition}`}
              />
              <Note>
                Read {formatCount(lane.nextOffset)} of {formatCount(lane.endOffset)}
              </Note>
            </>
          ),
          'prose',
        ],
        [
          'Hottest',
          ({ hottestAccounts }) =>
            hottestAccounts.length === 0 ? (
              <span class="quiet">Quiet</span>
            ) : (
              <ul>
                {hottestAccounts.map(({ accountId, eventsPerSecond }) => (
                  <li key={accountId} class="spread">
                    <Subject id={accountId} /> <span class="quiet">{formatRate(eventsPerSecond)}/s</span>
                  </li>
                ))}
              </ul>
            ),
        ],
      ]}
    />
  );
}
