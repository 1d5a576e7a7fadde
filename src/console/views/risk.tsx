import type { JSX } from 'preact';
import type { Decision, RuleHit } from '../api/types.js';
import { Badge, Note, Time, UserLink } from '../components/cells.js';
import { Filters } from '../components/filters.js';
import { List } from '../components/table.js';
import { counted, formatMoney, formatSource } from '../format.js';
import type { Route } from '../route.js';

export function Risk(route: Route): JSX.Element {
  const { userId, decision } = route.query;
  const byDecision = userId
    ? []
    : [{ name: 'decision', label: 'Decision', choices: ['', 'review', 'block'] }];
  return (
    <>
      <Filters route={route} fields={[...byDecision, { name: 'userId', label: 'User id' }]} />
      <List<Decision>
        label="Decisions"
        path={userId ? `risk/users/${encodeURIComponent(userId)}/decisions` : 'risk/decisions'}
        query={{ decision: userId ? undefined : decision, order: 'newest' }}
        empty={userId ? 'This user has no decisions.' : 'Nothing has been flagged.'}
        keyOf={(each) => formatSource(each.source)}
        columns={[
          ['Time (UTC)', (each) => <Time at={each.timestamp} />],
          ['User', (each) => <UserLink id={each.userId} />],
          [
            'Event',
            ({ type, amountMinor, currency }) => (
              <>
                {type}
                <Note>{amountMinor !== null && formatMoney(amountMinor, currency)}</Note>
              </>
            ),
          ],
          ['Decision', (each) => <Badge code={each.decision} />],
          [
            'Reasons',
            ({ rules }) =>
              rules.map((hit) => (
                <div key={hit.id}>
                  <strong>{hit.id}</strong> {hit.shadow && <Badge code="shadow" />}
                  <Note>{describe(hit.observed)}</Note>
                </div>
              )),
            'prose',
          ],
        ]}
      />
    </>
  );
}

function describe({
  fields,
  within,
  count,
  distinct,
  field = '',
  sumMinor,
  currency,
}: RuleHit['observed']): string {
  const inWindow = [
    count !== undefined && counted(count, 'matching event'),
    distinct !== undefined && `${counted(distinct, 'value')} of ${field}`,
    sumMinor !== undefined && `a sum of ${formatMoney(sumMinor, currency ?? null)}`,
  ].flatMap((figure) => (figure ? `${figure} within ${within ?? 'its window'}` : []));
  return [
    ...Object.entries(fields).map(([name, value]) => `${name} is ${value ?? 'absent'}`),
    ...inWindow,
  ].join('; ');
}
