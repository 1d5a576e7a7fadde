import type { ComponentType, JSX } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import { type Session, session } from './api/session.js';
import { Empty } from './components/states.js';
import { Actions } from './repairs/action-dialog.js';
import { linkTo, type Route, useRoute } from './route.js';
import { Account } from './views/account.js';
import { Accounts } from './views/accounts.js';
import { Convoy } from './views/convoy.js';
import { Drift } from './views/drift.js';
import { Gaps } from './views/gaps.js';
import { Overview } from './views/overview.js';
import { Quarantine } from './views/quarantine.js';
import { Repairs } from './views/repairs.js';
import { Risk } from './views/risk.js';
import { Webhooks } from './views/webhooks.js';

interface View {
  readonly name: string;
  readonly title: string;
  readonly about: string;
  readonly Body: ComponentType<Route>;
}

const view = (name: string, title: string, Body: View['Body'], about: string): View => ({
  name,
  title,
  Body,
  about,
});

const AccountOrList = (route: Route): JSX.Element =>
  route.query.id ? <Account key={route.query.id} id={route.query.id} /> : <Accounts {...route} />;

const VIEWS = [
  view('overview', 'Overview', Overview, 'The whole consumer group, and what needs attention.'),
  view(
    'convoy',
    'Convoy',
    Convoy,
    'One lane for each partition: who reads it, how far behind, and who fills it.',
  ),
  view('accounts', 'Accounts', AccountOrList, 'Balances, and the entries behind them.'),
  view('gaps', 'Gaps', Gaps, 'Accounts that wait for a missing number. Their later events are parked.'),
  view('quarantine', 'Quarantine', Quarantine, 'Records that were invalid, or contradicted an earlier one.'),
  view('repairs', 'Repairs', Repairs, 'Who repaired what, and why. Newest first.'),
  view(
    'drift',
    'Drift',
    Drift,
    "Entries at which the difference from the source's own balance appears or changes.",
  ),
  view(
    'webhooks',
    'Webhooks',
    Webhooks,
    'Stored deliveries, and the entries that they led to. Newest first.',
  ),
  view('risk', 'Risk', Risk, "Reviews and blocks, or all of one user's decisions. Newest first."),
];

export function Shell({ session: { name, role } }: { session: Session }): JSX.Element {
  const route = useRoute();
  const open = VIEWS.find((each) => each.name === route.view);
  const title = open?.title ?? 'No such page';
  const heading = useRef<HTMLHeadingElement>(null);
  useEffect(() => {
    document.title = `${title} · convoy-ledger`;
    heading.current?.focus();
  }, [title, route.query.id]);

  return (
    <div class="shell">
      <header>
        <p class="brand">
          <img src="icon.svg" alt="" /> convoy-ledger
        </p>
        <nav aria-label="Views">
          {VIEWS.map((each) => (
            <a key={each.name} href={linkTo(each.name)} aria-current={each === open ? 'page' : undefined}>
              {each.title}
            </a>
          ))}
        </nav>
        <p class="who">
          <span class="quiet">
            {name} · {role}
          </span>
          <button onClick={session.end}>Sign out</button>
        </p>
      </header>
      <main>
        <h1 ref={heading} tabIndex={-1}>
          {title}
        </h1>
        <p class="about">{open?.about}</p>
        <Actions allowed={role === 'admin'} onFocusLost={() => heading.current?.focus()}>
          {open ? <open.Body {...route} /> : <Empty>Choose a view from the menu.</Empty>}
        </Actions>
      </main>
    </div>
  );
}
