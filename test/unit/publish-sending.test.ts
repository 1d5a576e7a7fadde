import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { ApiClient } from '../../src/cli/api-client.js';
import { Outbox } from '../../src/cli/publish/outbox.js';
import { openScratchFile } from '../../src/cli/publish/scratch-file.js';
import { Sender } from '../../src/cli/publish/send.js';

type Answer = [status: number, body: unknown] | 'hang up';

let server: Server;
let PORT: string;
let answer: (events: any[], authorization?: string) => Answer;
const DATA_DIR = mkdtempSync(join(tmpdir(), 'convoy-ledger-test-'));

beforeAll(async () => {
  writeFileSync(join(DATA_DIR, 'api-key'), 'local-secret\n');
  server = createServer(async (request, response) => {
    const reply = answer(JSON.parse((await text(request)) || '[]'), request.headers.authorization);
    if (reply === 'hang up') request.socket.destroy();
    else response.writeHead(reply[0]).end(JSON.stringify(reply[1]));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  PORT = String((server.address() as AddressInfo).port);
});
afterAll(() => {
  server.close().closeAllConnections();
  rmSync(DATA_DIR, { recursive: true });
});

async function send(events: { accountId: string }[]) {
  const file = await openScratchFile();
  try {
    const outbox = new Outbox(file, 4);
    outbox.keep('A', Buffer.from('{"accountId":"from a reading that was given up"}'));
    outbox.clear();
    for (const event of events) outbox.keep(event.accountId, Buffer.from(JSON.stringify(event)));
    const sender = new Sender(ApiClient.from({ PORT, DATA_DIR }), false, () => undefined);
    await sender.send(outbox.seal());
    return sender;
  } finally {
    await file.close();
  }
}

test("an account's events keep their order through a 503 and a lost connection, in requests of a legal size", async () => {
  const events = Array.from({ length: 9000 }, (_, n) => ({
    accountId: `account-${n % 5}`,
    n,
    padding: n < 200 ? 'é'.repeat(30_000) : '',
  }));
  const requests: any[][] = [];
  let count = 0;
  answer = (batch) => {
    if (++count === 2) return [503, { code: 'overloaded', detail: 'Too much.' }];
    if (count === 7) return 'hang up';
    requests.push(batch);
    return [202, { accepted: batch.length }];
  };
  expect(await send(events)).toMatchObject({ published: 9000, failure: undefined });

  const byAccount = (list: any[]) =>
    list.toSorted((a, b) => a.accountId.localeCompare(b.accountId)).map(({ n }) => n);
  expect(byAccount(requests.flat())).toEqual(byAccount(events));
  expect(Math.max(...requests.map(({ length }) => length))).toBe(1000);
  expect(Math.max(...requests.map((batch) => Buffer.byteLength(JSON.stringify(batch))))).toBeLessThan(
    2 ** 20,
  );
});

test.each<[Answer, RegExp]>([
  [[403, { code: 'forbidden', detail: 'No\u001b[2J.' }], /answered 403 forbidden: No\\u001b\[2J\.$/],
  [[200, { some: 'other service' }], /did not confirm the events/],
  ['hang up', /^No answer from .*set LEDGER_URL/],
])('%j as the first answer stops the import', async (reply, message) => {
  let requests = 0;
  answer = () => (requests++, reply);
  const { published, failure } = await send(Array(1500).fill({ accountId: 'A' }));
  expect([published, requests, failure?.message]).toEqual([0, 1, expect.stringMatching(message)]);
});

test("the local stack's key goes only to the local stack", async () => {
  answer = (_events, authorization) => [200, authorization];
  const LEDGER_URL = `http://127.0.0.1:${PORT}/`;
  const keySent = (variables: Record<string, string>) => ApiClient.from({ DATA_DIR, ...variables }).get('/');
  expect(await keySent({ PORT })).toBe('Bearer local-secret');
  expect(await keySent({ PORT, LEDGER_URL })).toBe('Bearer local-secret');
  expect(await keySent({ LEDGER_URL, LEDGER_API_KEY: 'given' })).toBe('Bearer given');
  expect(() => ApiClient.from({ DATA_DIR, LEDGER_URL })).toThrow(/^Set LEDGER_API_KEY: the local/);
  expect(() => ApiClient.from({ DATA_DIR: join(DATA_DIR, 'none') })).toThrow(/^Set LEDGER_API_KEY, or/);
  expect(() => ApiClient.from({ LEDGER_URL: `localhost:${PORT}` })).toThrow(/^LEDGER_URL must be/);
});
