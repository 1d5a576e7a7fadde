import type { JSX } from 'preact';
import type { Balance } from '../api/types.js';
import { AccountLink, Badge } from '../components/cells.js';
import { Filters } from '../components/filters.js';
import { List } from '../components/table.js';
import { formatCount, formatMoney } from '../format.js';
import type { Route } from '../route.js';

export function Accounts(route: Route): JSX.Element {
  return (
    <>
      <Filters route={route} fields={[{ name: 'id', label: 'Exact account id' }]} verb="Open" />
      <List<Balance>
        label="Accounts"
        path="accounts"
        empty="No account yet. Publish an event, and it appears here."
        keyOf={(account) => account.accountId}
        columns={[
          ['Account', (account) => <AccountLink id={account.accountId} />],
          ['Balance', (account) => formatMoney(account.balanceMinor, account.currency, account), 'number'],
          [
            'Available',
            (account) => formatMoney(account.availableMinor, account.currency, account),
            'number',
          ],
          ['Last number', (account) => account.sequence, 'number'],
          [
            'Attention',
            ({ gap, frozen, quarantinedEvents }) => (
              <>
                {gap && <Badge code={`waits for ${gap.missingSequence}`} tone="warn" />}
                {quarantinedEvents > 0 && (
                  <Badge code={`${formatCount(quarantinedEvents)} quarantined`} tone="warn" />
                )}
                {frozen && <Badge code="frozen" />}
              </>
            ),
          ],
        ]}
      />
    </>
  );
}
