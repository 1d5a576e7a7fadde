import { type ClientRequest, request } from 'node:http';
import { connect } from 'node:net';
import { credit, range } from '../support/events.js';
import { type Instance, SECRETS } from '../support/instance.js';
import { TestLedger } from '../support/test-ledger.js';
import { eventually } from '../support/wait.js';

const MIB = 2 ** 20;

let ledger: TestLedger;
let instance: Instance;
const uploads: ClientRequest[] = [];

// Each test fills a limit exactly, so none may inherit what another left open.
beforeEach(async () => {
  ledger = await TestLedger.create();
  instance = await ledger.start();
});
afterEach(() => {
  uploads.splice(0).forEach((upload) => upload.destroy());
  return ledger.close();
});

/** Begins a body that never ends. */
function upload(headers: Record<string, string | number>, bytes: number) {
  return new Promise<number | undefined>((resolve) => {
    const started = request(`${instance.url}/v1/events`, { method: 'POST', headers, agent: false });
    started.on('response', ({ statusCode }) => resolve(statusCode)).on('error', () => undefined);
    started.write(Buffer.alloc(bytes, ' '));
    uploads.push(started);
  });
}

test('a body from an unknown caller is refused before it is read', async () => {
  expect(await upload({ 'content-length': 8 * MIB }, 1)).toBe(401);
});

test.each([
  ['declared', { 'content-length': 8 * MIB }, 1],
  ['undeclared', {}, 8 * MIB],
])(
  'past 64 MiB of open bodies of %s length, one is refused, and the room comes back',
  async (_, length, bytes) => {
    const headers = { authorization: `Bearer ${SECRETS.write}`, connection: 'keep-alive', ...length };

    expect(await Promise.race(range(1, 9).map(() => upload(headers, bytes)))).toBe(503);

    uploads.splice(0).forEach((started) => started.destroy());
    const large = JSON.stringify([credit('A', 1, 1)]).padEnd(8 * MIB);
    await eventually(async () => (await instance.post('/v1/events', large)).status === 202);
  },
);

test('pipelined requests give their room back when their caller hangs up', async () => {
  const head = (line: string) =>
    `${line} HTTP/1.1\r\nhost: ledger\r\nauthorization: Bearer ${SECRETS.write}\r\n`;
  const body = JSON.stringify([credit('pipelined', 1, 1)]).padEnd(8 * MIB);
  const duplicates = () => instance.metric('convoy_ledger_records_total{ending="duplicate"}');
  const socket = connect(Number(new URL(instance.url).port), '127.0.0.1').on('error', () => undefined);
  socket.write(`${head('GET /v1/accounts/never/balance?minSequence=1&waitMs=30000')}\r\n`);
  socket.write(`${head('POST /v1/events')}content-length: ${body.length}\r\n\r\n${body}`.repeat(8));
  const post = async () => (await instance.post('/v1/events', credit('A', 1, 1))).status;
  await eventually(async () => (await duplicates()) === 7);
  expect(await post()).toBe(503);

  socket.destroy();

  await eventually(async () => (await post()) === 202);
});

test('a page of the quarantine ends once keys and values pass 8 MiB', async () => {
  for (const key of range(1, 12).map(() => Buffer.alloc(900_000)))
    await ledger.send([{ key, value: 'bad', partition: 0 }]);
  await ledger.caughtUp();

  expect((await instance.get('/v1/quarantine')).items).toHaveLength(10);
  expect(await instance.list('/v1/quarantine')).toHaveLength(12);
});

test('past the limit of waiting requests, the next is refused at once', async () => {
  const waiting = range(1, 2001).map(() =>
    instance.request('/v1/accounts/awaited/balance?minSequence=1&waitMs=30000'),
  );

  expect((await Promise.race(waiting)).body).toMatchObject({ status: 503, code: 'overloaded' });

  await ledger.publish([credit('awaited', 1, 1)]);
  expect((await Promise.all(waiting)).filter(({ status }) => status === 200)).toHaveLength(2000);
});
