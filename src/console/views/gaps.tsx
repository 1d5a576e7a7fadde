import type { JSX } from 'preact';
import type { AccountGap } from '../api/types.js';
import { AccountLink, Note } from '../components/cells.js';
import { List } from '../components/table.js';
import { formatAge, formatCount, words } from '../format.js';
import { ActionButton, useMayRepair } from '../repairs/action-dialog.js';
import { skipGap } from '../repairs/actions.js';
import { linkTo } from '../route.js';

export function Gaps(): JSX.Element {
  return (
    <List<AccountGap>
      label="Gaps"
      path="gaps"
      empty="No account is waiting."
      keyOf={(gap) => gap.accountId}
      columns={[
        ['Account', (gap) => <AccountLink id={gap.accountId} />],
        ['Missing', (gap) => gap.missingSequence, 'number'],
        ['Parked', (gap) => formatCount(gap.parkedEvents), 'number'],
        [
          'Waiting for',
          (gap) => (
            <time dateTime={gap.since} title={gap.since}>
              {formatAge(gap.since)}
            </time>
          ),
          'number',
        ],
        ['Probable cause', (gap) => <Cause {...gap} />, 'prose'],
        useMayRepair() && [
          'Repair',
          (gap) => (
            <>
              <a class="button" href={linkTo('accounts', { id: gap.accountId })}>
                Parked events
              </a>
              <ActionButton action={skipGap(gap.accountId, gap)} label={`Skip ${gap.missingSequence}`} />
            </>
          ),
          'actions',
        ],
      ]}
    />
  );
}

function Cause({ probableCause: cause }: AccountGap): JSX.Element {
  if (!cause) return <span class="quiet">None in quarantine. The event may not have been sent.</span>;
  return (
    <>
      <a href={linkTo('quarantine', { record: cause.id })}>
        Quarantined record {cause.id} ({words(cause.reason)})
      </a>
      <Note>{cause.detail}</Note>
    </>
  );
}
