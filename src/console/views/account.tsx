import type { JSX } from 'preact';
import { accountPath, withQuery } from '../api/client.js';
import type { Balance, Entry, Page } from '../api/types.js';
import { usePoll } from '../api/use-poll.js';
import { Badge } from '../components/cells.js';
import { Chart } from '../components/chart.js';
import { Figure } from '../components/figure.js';
import { Loaded } from '../components/states.js';
import { counted, decimalsOf, formatAge, formatMoney } from '../format.js';
import { ActionButton } from '../repairs/action-dialog.js';
import { skipGap } from '../repairs/actions.js';
import { linkTo } from '../route.js';
import { Entries, Holds, ParkedEvents } from './account-lists.js';

const CHARTED_ENTRIES = 200;

export function Account({ id }: { id: string }): JSX.Element {
  const polled = usePoll<Balance>(`${accountPath(id)}/balance`);
  return (
    <>
      <h2 class="subject">
        <bdi class="id">{id}</bdi> {polled.data?.frozen && <Badge code="frozen" />}
      </h2>
      <Loaded polled={polled}>{(account) => <Details account={account} />}</Loaded>
    </>
  );
}

function Details({ account }: { account: Balance }): JSX.Element {
  const { accountId, gap, quarantinedEvents } = account;
  const money = (minor: string): string => formatMoney(minor, account.currency, account);
  return (
    <>
      {gap && (
        <p class="notice warn spread">
          <span>
            Number {gap.missingSequence} has been missing for {formatAge(gap.since)}, with{' '}
            {counted(gap.parkedEvents, 'event')} parked behind it.
          </span>
          <ActionButton action={skipGap(accountId, gap)} label={`Skip ${gap.missingSequence}`} />
        </p>
      )}
      {quarantinedEvents > 0 && (
        <p class="notice warn">
          This account has{' '}
          <a href={linkTo('quarantine', { accountId })}>
            {counted(quarantinedEvents, 'record')} in quarantine
          </a>
          .
        </p>
      )}
      <div class="figures amounts">
        <Figure
          label="Balance"
          value={money(account.balanceMinor)}
          note={`after number ${account.sequence}`}
        />
        <Figure label="Available" value={money(account.availableMinor)} />
        <Figure label="Held" value={money(account.heldMinor)} />
        <Figure label="Overdraft" value={money(account.overdraftMinor)} />
      </div>
      <BalanceChart account={account} />
      {gap && <ParkedEvents account={account} />}
      <Entries account={account} />
      <Holds account={account} />
      <p>
        <a href={linkTo('repairs', { accountId })}>Repairs of this account</a>
      </p>
    </>
  );
}

function BalanceChart({ account }: { account: Balance }): JSX.Element | null {
  const query = { order: 'newest', limit: CHARTED_ENTRIES };
  const polled = usePoll<Page<Entry>>(withQuery(`${accountPath(account.accountId)}/entries`, query));
  const scale = 10 ** (decimalsOf(account.currency, account) ?? 0);
  return (
    <Loaded polled={polled}>
      {({ items }) => {
        // Balances follow the order applied, so a backdated entry is drawn no earlier than the one before it.
        let atMs = -Infinity;
        const points = items.toReversed().map(({ occurredAt, balanceAfterMinor }) => ({
          atMs: (atMs = Math.max(atMs, Date.parse(occurredAt))),
          value: Number(balanceAfterMinor) / scale,
          text: formatMoney(balanceAfterMinor, account.currency, account),
        }));
        const title =
          items.length < CHARTED_ENTRIES
            ? 'Balance over time'
            : `Balance over the last ${CHARTED_ENTRIES} entries`;
        return points.length > 0 && <Chart title={title} points={points} stepped />;
      }}
    </Loaded>
  );
}
