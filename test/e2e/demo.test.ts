import { mkdtemp, readdir, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { tryPort } from '../../src/platform/local-stack/free-port.js';
import { Cli, type Variables } from '../support/cli.js';
import { eventually, freePort } from '../support/wait.js';

let directory: string;
let demo: Cli;

function startDemo(variables: Variables = {}) {
  demo = new Cli(['demo'], { TMPDIR: directory, ...variables });
}

async function expectNothingLeft() {
  expect(await readdir(directory)).toEqual([]);
  const ports = [...demo.stderr.matchAll(/^Starting \w+ on 127\.0\.0\.1:(\d+)/gm)].map(([, port]) =>
    Number(port),
  );
  expect(ports).toHaveLength(2);
  expect(await Promise.all(ports.map(tryPort))).toEqual(ports);
}

beforeEach(async () => {
  directory = await mkdtemp(join(tmpdir(), 'convoy-ledger-'));
});
afterEach(async () => {
  await demo.stop();
  await rm(directory, { recursive: true, force: true });
});

test("the demo shows both scenarios on servers of its own, whatever the user's settings", async () => {
  const closed = `127.0.0.1:${await freePort()}`;
  startDemo({
    DATABASE_URL: `postgres://${closed}/theirs`,
    KAFKA_BROKERS: closed,
    DATA_DIR: join(directory, 'theirs'),
    NODE_ENV: 'production',
    ROLES: 'api',
    PORT: 'not a port',
  });

  expect({ code: await demo.exited, stderr: demo.stderr }).toMatchObject({ code: 0 });
  const lines = demo.stdout.split('\n');
  const tableRows = lines
    .filter((line) => line.startsWith('  '))
    .map((line) => line.trim().replace(/ +/g, ' '));
  expect(tableRows).toEqual([
    'partition 0 offsets 0-7 CC-A#1 CC-C#1 CC-A#2 CC-C#2 CC-A#3 CC-C#3 CC-A#4 CC-C#4',
    'partition 1 empty',
    'partition 2 offsets 0-3 CC-B#1 CC-B#2 CC-B#3 CC-B#4',

    'account #1 #2 #3 #4 balance (BRL)',
    'CC-A +1000.00 -700.00 +250.00 -100.00 450.00',
    'CC-B +500.00 -120.00 -80.00 +40.00 340.00',
    'CC-C +2000.00 -1500.00 +300.00 -750.00 50.00',

    'partition 0 offsets 8-9 CC-D#1 CC-D#4',
    'partition 1 offset 0 CC-D#2',
    'partition 2 offset 4 CC-D#3',

    'arrives amount balance outcome',
    '#2 debit -700.00 0.00 declined: insufficient_funds',
    '#3 credit +250.00 250.00 posted',
    '#1 credit +1000.00 1250.00 posted',
    '#4 debit -100.00 1150.00 posted',

    'arrives amount balance outcome',
    '#2 debit -700.00 0.00 parked: waits for #1',
    '#3 credit +250.00 0.00 parked: waits for #1',
    '#1 credit +1000.00 550.00 posted, then #2 posted, then #3 posted',
    '#4 debit -100.00 450.00 posted',
  ]);
  expect(lines).toContain('CC-D ends at 450.00 and CC-A at 450.00. Arrival order would have given 1150.00.');
  expect(lines.filter((line) => line.length > 100)).toEqual([]);
  await expectNothingLeft();
});

test('Ctrl-C stops the servers and deletes their data', async () => {
  startDemo();
  await eventually(() => demo.stderr.match(/^Starting /gm)?.length === 2);

  expect(await demo.stop('SIGINT')).toBe(0);
  expect(demo.stdout).toBe('');
  await expectNothingLeft();
});
