import type { JSX } from 'preact';
import { accountPath } from '../api/client.js';
import type { Balance, Entry, Hold, ParkedEvent } from '../api/types.js';
import { Badge, Note, Time } from '../components/cells.js';
import { type Column, List } from '../components/table.js';
import { formatMoney, formatSource, words } from '../format.js';
import { ActionButton, useMayRepair } from '../repairs/action-dialog.js';
import { dismissParked } from '../repairs/actions.js';

interface OfAccount {
  account: Balance;
}

/** The entry or hold that an event acts on. */
function objectOf({ type, reverses, reversesEventId, holdId }: Entry | ParkedEvent): string | null {
  if (type !== 'reversal') return holdId;
  return reverses === null ? `of ${String(reversesEventId)}` : `of number ${reverses}`;
}

function amountOf(event: Entry | ParkedEvent, account: Balance): string | false {
  // A reversal names no amount, yet it moves money.
  if (event.type === 'reversal' && 'outcome' in event)
    return event.outcome === 'posted' && formatMoney(event.changeMinor, account.currency, account);
  return event.amountMinor !== null && formatMoney(event.amountMinor, event.currency, account);
}

const eventColumns = (account: Balance): Column<Entry | ParkedEvent>[] => [
  ['Number', (event) => event.sequence ?? <span class="quiet">none</span>],
  [
    'Type',
    (event) => (
      <>
        {event.type}
        <Note>{objectOf(event)}</Note>
      </>
    ),
  ],
  [
    'Reference',
    (event) => (
      <>
        {event.reference}
        <Note>{event.eventId}</Note>
      </>
    ),
    'prose',
  ],
  ['Amount', (event) => amountOf(event, account), 'number'],
];

export function Entries({ account }: OfAccount): JSX.Element {
  return (
    <>
      <h2>Entries</h2>
      <List<Entry>
        label="Entries"
        path={`${accountPath(account.accountId)}/entries`}
        query={{ order: 'newest' }}
        empty="Nothing has been applied yet."
        keyOf={(entry) => formatSource(entry.source)}
        columns={[
          ...eventColumns(account),
          [
            'Balance after',
            (entry) => formatMoney(entry.balanceAfterMinor, account.currency, account),
            'number',
          ],
          [
            'Outcome',
            ({ outcome, reason }) => (
              <>
                <Badge code={outcome} />
                <Note>{reason && words(reason)}</Note>
              </>
            ),
          ],
          ['Occurred (UTC)', (entry) => <Time at={entry.occurredAt} />],
        ]}
      />
    </>
  );
}

export function ParkedEvents({ account }: OfAccount): JSX.Element {
  const { accountId } = account;
  return (
    <>
      <h2>Parked events</h2>
      <List<ParkedEvent>
        label="Parked events"
        path={`${accountPath(accountId)}/parked`}
        empty="Nothing is parked."
        keyOf={(event) => event.sequence}
        columns={[
          ...eventColumns(account),
          useMayRepair() && [
            'Repair',
            (event) => <ActionButton action={dismissParked(accountId, event)} />,
            'actions',
          ],
        ]}
      />
    </>
  );
}

export function Holds({ account }: OfAccount): JSX.Element {
  return (
    <>
      <h2>Open holds</h2>
      <List<Hold>
        label="Open holds"
        path={`${accountPath(account.accountId)}/holds`}
        empty="No open holds."
        keyOf={(hold) => hold.holdId}
        columns={[
          ['Hold', (hold) => <span class="id">{hold.holdId}</span>],
          ['Reserved', (hold) => formatMoney(hold.amountMinor, hold.currency, account), 'number'],
          ['Still held', (hold) => formatMoney(hold.remainingMinor, hold.currency, account), 'number'],
          ['Occurred (UTC)', (hold) => <Time at={hold.occurredAt} />],
        ]}
      />
    </>
  );
}
