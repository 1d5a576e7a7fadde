import { createWriteStream } from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { formatMajor } from '../../src/kernel/currencies.js';
import { Cli } from '../../test/support/cli.js';
import { SECRETS } from '../../test/support/instance.js';
import { formatCount } from '../report/format.js';
import { type Drain, Product } from '../rig/product.js';
import type { Rig } from '../rig/rig.js';
import { Fold } from '../workload/fold.js';
import { type BenchEvent, Workload } from '../workload/workload.js';
import { type Comparison, inTurns } from './comparison.js';
import { againstPlainDrain, withinMemory } from './drain.js';

const MEMORY_LIMIT_MB = 256;
/** The command ends by itself, and its high-water mark cannot be read afterwards. */
const REPORT_PEAK = `process.on('exit', () => console.error('peak KiB', process.resourceUsage().maxRSS))`;

export const csvImport: Comparison = {
  name: 'import',
  summary: 'a CSV file through `publish` and into the ledger, against the plain drain; peak memory',
  async *run(rig) {
    const directory = await mkdtemp(join(tmpdir(), 'convoy-ledger-bench-'));
    try {
      const file = join(directory, 'events.csv');
      const expected = new Fold();
      const events = expected.passing(new Workload(rig.sizes).take(rig.sizes.events));
      await pipeline(csvOf(events), createWriteStream(file));
      const { imports } = await inTurns(rig, { imports: () => importFile(rig, file, expected) });

      const work = `import ${formatCount(rig.sizes.events)} CSV rows`;
      yield await againstPlainDrain(rig, work, imports, 0.3);
      yield withinMemory(`peak memory, ${work}`, imports, MEMORY_LIMIT_MB);
    } finally {
      await rm(directory, { recursive: true });
    }
  },
};

function* csvOf(events: Iterable<BenchEvent>): Generator<string> {
  yield 'accountId,sequence,type,amount,currency,eventId,occurredAt,reference\n';
  for (const { accountId, sequence, type, amountMinor, currency, eventId, occurredAt, reference } of events) {
    const amount = formatMajor(BigInt(amountMinor), 2);
    yield `${[accountId, sequence, type, amount, currency, eventId, occurredAt, reference].join()}\n`;
  }
}

/** Timed from the start of the command until the database holds the last row, and then checked. */
async function importFile(rig: Rig, file: string, expected: Fold): Promise<Drain> {
  await using topic = await rig.createTopic();
  await using database = await rig.createDatabase();
  await using product = await Product.start(rig, topic, database);
  const variables = { LEDGER_URL: product.url, LEDGER_API_KEY: SECRETS.write };
  const nodeArguments = ['--import', `data:text/javascript,${REPORT_PEAK}`];
  await using command = await rig.launch(() => new Cli(['publish', file], variables, { nodeArguments }));
  const startMs = Date.now();
  if ((await command.exited) !== 0) throw new Error(`The import failed:\n${command.stderr}`);
  await product.caughtUp();
  const seconds = (Date.now() - startMs) / 1000;
  expected.assertMatches(await database.ledger());
  const peakKib = Number(/^peak KiB (\d+)$/m.exec(command.stderr)?.[1]);
  return { eventsPerSecond: rig.sizes.events / seconds, peakMegabytes: (peakKib * 1024) / 1e6 };
}
