import type { Page } from 'playwright-core';
import { ConsoleRig, pressByKeyboard, shows, visit } from '../support/console-rig.js';
import { credit, debit, hold, plain } from '../support/events.js';
import { SECRETS } from '../support/instance.js';
import { eventually } from '../support/wait.js';

const MARKUP = '<img src=x onerror=alert(1)>';
const ODD_ID = `${MARKUP}/?#&%+${'w'.repeat(80)}`;

let rig: ConsoleRig;

beforeAll(async () => {
  rig = await ConsoleRig.start();
  await Promise.all([
    rig.feed([
      credit('stuck', 1, 100000),
      debit('stuck', 2, 'ten'),
      debit('stuck', 3, 70000),
      credit(ODD_ID, 1, '9007199254740993', {
        reference: `ref ${MARKUP}`,
        expectedBalanceMinor: '9007199254740900',
      }),
      hold(ODD_ID, 2, 2500, { holdId: `hold ${MARKUP}` }),
      credit(ODD_ID, 4, 1, { reference: `parked ${MARKUP}` }),
      credit(ODD_ID, 1, 5, { reference: `conflict ${MARKUP}` }),
    ]),
    rig.deliver({ type: 'paid', id: 'pay-1', customer: 'shop', amount: 1999, note: `body ${MARKUP}` }),
    rig.deliver({ type: 'paid', id: 'pay-2', customer: 'shop' }),
    rig.api.post('/v1/risk/events', { type: 'withdrawal', userId: ODD_ID, timestamp: Date.now() }),
  ]);
});
afterEach(async () => {
  await rig.closeTabs();
  expect(rig.mishaps.splice(0)).toEqual([]);
});
afterAll(() => rig.close());

async function confirm(page: Page, reason: string, report: string) {
  await page.locator('dialog input:focus').waitFor();
  await page.keyboard.type(reason);
  await page.keyboard.press('Enter');
  await shows(page, report);
  await page.locator('dialog button:focus').waitFor();
  await page.keyboard.press('Enter');
  await page.locator('dialog').waitFor({ state: 'detached' });
}

test('is served without a key, under a strict policy', async () => {
  const { status, headers } = await rig.api.request('/', { headers: {} });
  expect(status).toBe(200);
  expect(headers.get('content-security-policy')).toMatch(/^default-src 'none'.*frame-ancestors 'none'$/);
  expect(headers.get('content-security-policy')).not.toContain('unsafe');
  expect((await rig.api.request('/nothing')).body.code).toBe('not_found');
});

test('finds a gap and its cause, repairs it by keyboard, and sees the balance move', async () => {
  const page = await rig.signIn(SECRETS.admin);
  await shows(page, 'Open gaps');
  await pressByKeyboard(page, 'Gaps');
  await page.getByRole('heading', { name: 'Gaps' }).waitFor();
  await page.getByRole('row', { name: /stuck.*Quarantined record.*amountMinor/ }).waitFor();
  await pressByKeyboard(page, 'stuck');
  const balance = page.getByRole('group', { name: 'Balance' });
  await balance.getByText('1,000.00 BRL').waitFor();

  await pressByKeyboard(page, 'Skip 2');
  await confirm(page, `never sent ${MARKUP}`, 'The repair was applied.');

  await balance.getByText('300.00 BRL').waitFor();
  expect(await rig.api.balance('stuck')).toMatchObject({ balanceMinor: '30000', gap: null });
  await pressByKeyboard(page, 'Repairs of this account');
  await shows(page, `never sent ${MARKUP}`, 'by admin-key');
});

test('shows every view at 375 px, with exact amounts and markup as text, and no repairs for a read key', async () => {
  const page = await rig.signIn(SECRETS.read, { viewport: { width: 375, height: 700 } });
  const id = encodeURIComponent(ODD_ID);
  const views: Record<string, (string | RegExp)[]> = {
    overview: ['over 3 partitions', 'the oldest for', ODD_ID],
    convoy: ['Caught up', /^\S+:\d+$/],
    accounts: [ODD_ID, 'waits for 3'],
    [`accounts?id=${id}`]: [
      '90,071,992,547,409.93 BRL',
      'Balance over time',
      `ref ${MARKUP}`,
      `hold ${MARKUP}`,
      `parked ${MARKUP}`,
    ],
    gaps: [ODD_ID],
    [`quarantine?accountId=${id}`]: ['Value', `conflict ${MARKUP}`],
    'repairs?accountId=nobody': ['No repairs.'],
    drift: [ODD_ID, /^0\.93 BRL$/],
    'webhooks?key=pay-1': ['Body', `body ${MARKUP}`, 'credit 19.99 BRL, posted'],
    risk: [ODD_ID, 'no-login', '0 matching events within 24h'],
    [`risk?userId=${id}`]: ['no-login'],
  };
  await page.getByRole('navigation').waitFor();
  for (const [route, texts] of Object.entries(views)) {
    await visit(page, route);
    for (const text of texts) {
      await shows(page, text);
      if (text === 'Value' || text === 'Body') await page.locator('summary').click();
    }
    expect({
      route,
      overflow: await page.evaluate(`[document.documentElement, ...document.querySelectorAll('.table')]
        .some((box) => box.scrollWidth > box.clientWidth)`),
      images: await page.locator('main img').count(),
      errors: await page.getByRole('alert').count(),
      repairs: await page.getByRole('button', { name: /Skip|Retry|Dismiss|Replay/ }).count(),
    }).toEqual({ route, overflow: false, images: 0, errors: 0, repairs: 0 });
  }
});

test('pages through quarantine, and dismisses all that match a filter', async () => {
  await rig.feed(Array.from({ length: 110 }, (_, index) => credit('noisy', index + 1, 'much')));
  const page = await rig.signIn(SECRETS.admin);
  await page.getByRole('link', { name: 'Quarantine', exact: true }).click();
  await page.getByLabel('Account id').fill('noisy');
  await page.keyboard.press('Enter');
  await page.getByRole('link', { name: 'stuck' }).waitFor({ state: 'detached' });
  await page.getByRole('button', { name: 'Next' }).click();
  await shows(page, 'Page 2');
  await page.getByRole('button', { name: 'Previous' }).click();

  await page.getByRole('button', { name: 'Dismiss all' }).click();
  await confirm(page, 'a broken producer', '110 repairs applied.');

  await shows(page, 'No open record matches.');
  expect(await rig.api.balance(ODD_ID)).toMatchObject({ quarantinedEvents: 1 });
});

test('offers no repair by filter while the typed filter is not the applied one', async () => {
  const page = await rig.signIn(SECRETS.admin);
  await visit(page, 'quarantine');
  const dismissAll = page.getByRole('button', { name: 'Dismiss all' });
  await dismissAll.click();
  await shows(page, 'Dismiss every open record, of all accounts');
  await page.keyboard.press('Escape');

  await page.getByLabel('Account id').fill('two  spaces');
  await dismissAll.waitFor({ state: 'detached' });
  await page.keyboard.press('Enter');
  await dismissAll.click();
  expect(await page.locator('dialog h2').innerText()).toBe(
    'Dismiss every open record, of account "two  spaces"',
  );
});

test("leads from a gap to a cause that has only the account's key, and to no other record", async () => {
  await rig.ledger.send([{ key: 'torn', value: '{"accountId":"torn","sequence":1,' }]);
  await rig.feed([credit('torn', 2, 100), credit('torn', 3, 'later')]);
  const page = await rig.signIn(SECRETS.admin);
  await page.getByRole('row', { name: /torn/ }).getByRole('link', { name: 'Quarantined record' }).click();
  await page.getByRole('table', { name: 'Quarantined records' }).getByText('not JSON').waitFor();

  await page.getByRole('button', { name: 'Dismiss' }).click();
  await confirm(page, 'cut short', 'The repair was applied.');
  await shows(page, /^Record \d+ is not open\.$/);
});

test('shows what a reversal undid, and nothing of others under the id ".."', async () => {
  await rig.feed([credit('undone', 1, 1234), plain('undone', 2, 'reversal', { reverses: 1 })]);
  const page = await rig.signIn(SECRETS.read);
  await visit(page, 'accounts?id=undone');
  await page.getByRole('row', { name: /reversal of number 1 -12\.34 BRL 0\.00 BRL/ }).waitFor();

  await visit(page, 'risk?userId=..');
  await shows(page, 'A browser cannot ask for the id');
  expect(await page.getByRole('table').count()).toBe(0);
});

test('says why a retry is refused, dismisses a parked event and replays a delivery', async () => {
  await rig.feed([credit('early', 2, 100), credit('early', 1, 'some')]);
  const page = await rig.signIn(SECRETS.admin);
  await visit(page, 'quarantine?accountId=early');
  await page.getByRole('button', { name: 'Retry', exact: true }).click();
  await page.getByLabel('Reason').fill('try again');
  await page.keyboard.press('Enter');
  await page.getByRole('dialog').getByRole('alert').getByText('amountMinor').waitFor();
  await page.keyboard.press('Escape');

  await visit(page, 'accounts?id=early');
  await page.getByRole('table', { name: 'Parked events' }).getByRole('button', { name: 'Dismiss' }).click();
  await confirm(page, 'sent by mistake', 'The repair was applied.');
  expect(await rig.api.balance('early')).toMatchObject({ gap: null });

  await visit(page, 'webhooks?status=failed');
  await page.getByRole('button', { name: 'Replay' }).click();
  await page.getByRole('dialog').getByRole('button', { name: 'Replay' }).click();
  await shows(page, 'The replay is queued.');
  await eventually(
    async () => (await rig.api.list('/v1/webhooks/acme/deliveries?key=pay-2'))[0].replayedBy === 'admin-key',
  );
});

test('polls only the open view, and not while the tab is hidden', async () => {
  const page = await rig.signIn(SECRETS.read);
  await page.getByRole('navigation').waitFor();
  await page.clock.install();
  await page.reload();
  await shows(page, 'Open gaps');
  await visit(page, 'drift');
  await shows(page, ODD_ID, 'Our balance');
  await page.evaluate(`{
    const send = fetch;
    window.fetch = (url, options) => (asked.add(url), send(url, options));
    window.asked = new Set();
  }`);
  const askedInTenSeconds = async (hidden: boolean) => {
    await page.evaluate(
      `Object.defineProperty(document, 'hidden', { value: ${hidden}, configurable: true }); asked.clear()`,
    );
    await page.clock.runFor(10_000);
    return page.evaluate<string[]>('[...asked]');
  };

  expect(await askedInTenSeconds(true)).toEqual([]);
  await eventually(async () => {
    expect(await askedInTenSeconds(false)).toEqual(['v1/drift?limit=25']);
    return true;
  }, 10_000);
});

test('refuses a wrong key, reports errors and recovers, and forgets the key on signing out', async () => {
  const page = await rig.signIn('not-a-key');
  await shows(page, 'The service does not know this key.');
  await page.getByLabel('API key').fill(SECRETS.read);
  await page.keyboard.press('Enter');
  await shows(page, 'Open gaps');

  await page.context().setOffline(true);
  await shows(page, 'The service does not answer. What is shown may be out of date.');
  await page.context().setOffline(false);
  await page.getByRole('alert').first().waitFor({ state: 'detached' });

  await visit(page, 'accounts');
  await page.reload();
  await page.getByLabel('Exact account id').fill('nobody');
  await page.keyboard.press('Enter');
  await shows(page, 'No valid event has named this account.');

  await page.getByRole('button', { name: 'Sign out' }).click();
  await page.getByLabel('API key').waitFor();
  expect(await page.evaluate('sessionStorage.length + localStorage.length')).toBe(0);
});

test('shows what a parked event acts on, and a stale dialog spares its successor', async () => {
  await rig.feed([plain('stale', 3, 'reversal', { reverses: 1 })]);
  const page = await rig.signIn(SECRETS.admin);
  await visit(page, 'accounts?id=stale');
  await page
    .getByRole('row', { name: /reversal of number 1/ })
    .getByRole('button', { name: 'Dismiss' })
    .click();
  await rig.api.post('/v1/accounts/stale/parked/3/dismiss', { reason: 'wrong entry' });
  await rig.feed([plain('stale', 3, 'reversal', { reverses: 2 })]);

  await page.getByLabel('Reason').fill('wrong entry');
  await page.keyboard.press('Enter');
  await shows(page, 'Another event is now parked under that number.');
  expect(await rig.api.list('/v1/accounts/stale/parked')).toMatchObject([{ reverses: 2 }]);
});
