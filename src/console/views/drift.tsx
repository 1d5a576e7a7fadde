import type { JSX } from 'preact';
import type { Entry } from '../api/types.js';
import { AccountLink, Time } from '../components/cells.js';
import { Filters } from '../components/filters.js';
import { type Column, List } from '../components/table.js';
import { formatMoney, formatSource } from '../format.js';
import type { Route } from '../route.js';

const amount = (
  heading: string,
  field: 'balanceAfterMinor' | 'expectedBalanceMinor' | 'driftMinor',
): Column<Entry> => [
  heading,
  // The event's currency is the account's, unless it was declined for not being so.
  (entry) =>
    entry[field] !== null && formatMoney(entry[field], entry.outcome === 'posted' ? entry.currency : null),
  'number',
];

export function Drift(route: Route): JSX.Element {
  return (
    <>
      <Filters route={route} fields={[{ name: 'accountId', label: 'Account id' }]} />
      <List<Entry>
        label="Drift"
        path="drift"
        query={{ accountId: route.query.accountId }}
        empty="No entry differs from the balance that its source expected."
        keyOf={(entry) => formatSource(entry.source)}
        columns={[
          ['Account', (entry) => <AccountLink id={entry.accountId} />],
          ['Entry', (entry) => `${entry.type} ${entry.sequence ?? entry.eventId ?? ''}`],
          amount('Our balance', 'balanceAfterMinor'),
          amount('Expected', 'expectedBalanceMinor'),
          amount('Drift', 'driftMinor'),
          ['Recorded (UTC)', (entry) => <Time at={entry.recordedAt} />],
        ]}
      />
    </>
  );
}
