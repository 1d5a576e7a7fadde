import type { JSX } from 'preact';
import type { Repair } from '../api/types.js';
import { AccountLink, Badge, Note, Time } from '../components/cells.js';
import { Filters } from '../components/filters.js';
import { List } from '../components/table.js';
import { formatSource, words } from '../format.js';
import type { Route } from '../route.js';

export function Repairs(route: Route): JSX.Element {
  return (
    <>
      <Filters route={route} fields={[{ name: 'accountId', label: 'Account id' }]} />
      <List<Repair>
        label="Repairs"
        path="repairs"
        query={{ accountId: route.query.accountId, order: 'newest' }}
        empty="No repairs."
        keyOf={(repair) => repair.id}
        columns={[
          ['Requested (UTC)', (repair) => <Time at={repair.requestedAt} />],
          ['Account', ({ accountId }) => accountId !== null && <AccountLink id={accountId} />],
          [
            'Repair',
            ({ action, sequence, target }) => (
              <>
                {words(action)} {sequence}
                <Note>{target && formatSource(target)}</Note>
              </>
            ),
          ],
          [
            'Reason',
            (repair) => (
              <>
                {repair.reason}
                <Note>by {repair.by}</Note>
              </>
            ),
            'prose',
          ],
          [
            'Outcome',
            (repair) => (
              <>
                <Badge code={repair.outcome} />
                <Note>{repair.detail}</Note>
              </>
            ),
          ],
        ]}
      />
    </>
  );
}
