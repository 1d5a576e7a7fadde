import { runCli } from '../support/cli.js';
import { credit, debit, hold, plain } from '../support/events.js';
import type { Instance } from '../support/instance.js';
import { TestLedger } from '../support/test-ledger.js';
import { eventually } from '../support/wait.js';

const why = { reason: 'asked by the source <b>' };
let ledger: TestLedger;
let api: Instance;

beforeAll(async () => {
  ledger = await TestLedger.create();
  api = await ledger.start();
});
afterAll(() => ledger.close());

const publish = (...events: object[]) => ledger.publish(events).then(() => ledger.caughtUp());
const repair = (path: string, body: object = why) =>
  api.post(`/v1/${path}${path.includes('?') ? '&' : '?'}waitMs=30000`, body);
const quarantined = (accountId: string) => api.list(`/v1/quarantine?accountId=${accountId}`);
const gapOf = async (accountId: string) =>
  (await api.list('/v1/gaps')).find((gap) => gap.accountId === accountId);

test('a skip closes the gap once, and the event that comes late can still be posted once', async () => {
  await publish(credit('S', 1, 100), debit('S', 3, 30));
  expect(await repair('accounts/S/gap/skip', { ...why, sequence: 3 })).toMatchObject({
    status: 409,
    body: { code: 'not_the_missing_sequence' },
  });
  expect(await repair('accounts/S/gap/skip', { sequence: 2, reason: ' ' })).toMatchObject({ status: 400 });
  expect(await repair('accounts/nobody/gap/skip', { ...why, sequence: 2 })).toMatchObject({ status: 404 });

  const skipped = await repair('accounts/S/gap/skip', { ...why, sequence: 2 });
  expect(skipped).toMatchObject({
    status: 200,
    body: { ...why, action: 'skip', by: 'admin-key', outcome: 'applied' },
  });
  expect(await api.balance('S')).toMatchObject({ balanceMinor: '70', sequence: 3, gap: null });
  expect((await repair('accounts/S/gap/skip', { ...why, sequence: 2 })).body).toEqual(skipped.body);

  await publish(credit('S', 2, 5), credit('S', 2, 5));
  const copies = await quarantined('S');
  const details = [];
  for (const { id } of [...copies, copies[0]])
    details.push((await repair(`quarantine/${id}/retry`)).body.detail);
  expect(details).toEqual(['posted', 'duplicate', 'posted']);
  expect(await api.balance('S')).toMatchObject({ balanceMinor: '75', quarantinedEvents: 0 });
  expect((await api.get('/v1/accounts/S/entries?order=newest&limit=1')).items).toMatchObject([
    { sequence: null, eventId: 'skipped:2' },
  ]);
  expect(await api.list('/v1/repairs?accountId=S')).toMatchObject([
    { action: 'skip' },
    { action: 'retry' },
    { action: 'retry' },
  ]);
  expect(await repair(`quarantine/${copies[0].id}/dismiss`)).toMatchObject({
    status: 409,
    body: { code: 'already_resolved' },
  });
});

test('dismissing a parked event keeps it in the record, and frees its number even for the same event', async () => {
  await publish(credit('P', 2, 999));
  expect(await api.list('/v1/accounts/P/parked')).toMatchObject([{ sequence: 2, amountMinor: '999' }]);
  expect(await repair('accounts/P/parked/3/dismiss')).toMatchObject({ status: 404 });

  const { body } = await repair('accounts/P/parked/2/dismiss');
  expect(JSON.parse(body.event)).toMatchObject({ sequence: 2, amountMinor: '999' });
  expect((await repair('accounts/P/parked/2/dismiss')).body).toEqual(body);
  expect(await api.balance('P')).toMatchObject({ sequence: 0, gap: null });
  expect(await runCli(['verify'], ledger.variables)).toMatchObject({ code: 0 });

  await publish(credit('P', 2, 999), credit('P', 1, 1));
  expect(await api.balance('P')).toMatchObject({ sequence: 2, balanceMinor: '1000' });
});

test('a gap points to its probable cause, whether that names the account or only has its key', async () => {
  await ledger.send([{ key: 'K', value: '{"accountId":"K","sequence":1,' }]);
  await publish(
    credit('K', 2, 1),
    credit('C', 1, -1),
    credit('C', 7, -1),
    credit('C', 2, 1),
    credit('N', 2, 1),
  );

  expect((await gapOf('C')).probableCause).toMatchObject({
    id: (await quarantined('C'))[0].id,
    reason: 'invalid',
  });
  expect((await gapOf('K')).probableCause.detail).toMatch(/not JSON/);
  expect((await gapOf('N')).probableCause).toBeNull();
});

test('a retry is refused while the record is invalid, and posts it once the settings allow', async () => {
  await publish(...[1, 2, 3].map((sequence) => ({ ...credit('U', sequence, 10), currency: 'USDC' })));
  expect(await repair(`quarantine/${(await quarantined('U'))[0].id}/retry`)).toMatchObject({
    status: 409,
    body: { code: 'repair_refused', detail: expect.stringContaining('currency') },
  });

  await api.stop();
  api = await ledger.start({ EXTRA_CURRENCIES: 'USDC:6' });
  const first = (await repair('quarantine/retry?accountId=U&limit=2')).body;
  const second = (await repair(`quarantine/retry?accountId=U&after=${first.next}`)).body;
  expect([first.items.length, second.items.length, second.next]).toEqual([2, 1, null]);
  expect(await api.balance('U')).toMatchObject({ balanceMinor: '30', sequence: 3 });
});

test('dismissing by filter resolves only what matches, and deletes nothing', async () => {
  await publish(credit('D', 1, 1), credit('D', 1, 2), credit('D', 2, -1));
  expect((await repair('quarantine/dismiss?accountId=D&reason=conflict')).body.items).toMatchObject([
    { outcome: 'applied' },
  ]);

  expect(await quarantined('D')).toMatchObject([{ reason: 'invalid', resolution: null }]);
  expect(await api.list('/v1/quarantine?accountId=D&status=resolved')).toMatchObject([
    { reason: 'conflict', resolution: 'dismissed', valueBase64: expect.any(String) },
  ]);
});

test('a repair cannot come in as an event', async () => {
  const forged = { type: 'repair', action: 'skip', accountId: 'N', sequence: 1, id: 'x', by: 'x', ...why };
  expect(await api.post('/v1/events', forged)).toMatchObject({ status: 400 });
});

test('any instance shows who reads each lane, and its hottest account', async () => {
  const reader = await ledger.start({ ROLES: 'api' });
  let sequence = 0;
  const lanes = await eventually(async () => {
    await publish(credit('hot', ++sequence, 1));
    const { items } = await reader.get('/v1/lanes');
    return items.some((lane: any) => lane.hottestAccounts[0]?.accountId === 'hot') && items;
  });
  expect(lanes.map(({ owner }: any) => owner.split(':')[1])).toEqual(Array(3).fill(String(api.child.pid)));
});

test('a dismissal that names its event spares another one under the same number', async () => {
  const parked = () => api.list('/v1/accounts/W/parked');
  const dismiss = (source: unknown) => repair('accounts/W/parked/2/dismiss', { ...why, source });
  await publish(credit('W', 2, 999));
  const [{ source }] = await parked();
  for (const faulty of ['x', {}, { ...source, offset: -1 }]) expect((await dismiss(faulty)).status).toBe(400);
  const first = await dismiss(source);
  expect(first.body).toMatchObject({ outcome: 'applied', target: source });
  expect((await dismiss(source)).body).toEqual(first.body);
  expect((await dismiss({ ...source, offset: '999999' })).status).toBe(404);

  await publish(credit('W', 2, 9));
  expect(await dismiss(source)).toMatchObject({ status: 409, body: { code: 'another_event_parked' } });
  expect(await parked()).toMatchObject([{ amountMinor: '9' }]);
});

test('reads one quarantined record, and takes no repair path for an id', async () => {
  await publish(credit('O', 1, -1));
  const [listed] = await quarantined('O');
  expect(await api.get(`/v1/quarantine/${listed.id}`)).toEqual(listed);
  for (const id of ['999999', 'x'])
    expect(await api.request(`/v1/quarantine/${id}`)).toMatchObject({
      status: 404,
      body: { code: 'record_not_found' },
    });
  for (const action of ['retry', 'dismiss']) {
    const { status, headers } = await api.request(`/v1/quarantine/${action}`);
    expect([status, headers.get('allow')]).toEqual([405, 'POST']);
  }
});

test('a parked event shows the hold or entry that it acts on', async () => {
  await publish(
    hold('H', 2, 5, { holdId: 'h' }),
    plain('H', 3, 'reversal', { reverses: 1 }),
    plain('H', 4, 'reversal', { reversesEventId: 'e' }),
  );
  expect(await api.list('/v1/accounts/H/parked')).toMatchObject([
    { holdId: 'h', reverses: null },
    { reverses: 1 },
    { reversesEventId: 'e' },
  ]);
});
