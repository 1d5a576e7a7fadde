import { appendFile, mkdir, writeFile } from 'node:fs/promises';
import { Random } from '../../bench/workload/random.js';
import { ALL_REASONS, ALL_TYPES } from '../support/model.js';
import { AnnouncementAudit } from './checker/announcement-audit.js';
import { NO_FINDINGS } from './checker/findings.js';
import { RandomRun } from './random-run.js';
import { Rig } from './rig/rig.js';
import { Servers } from './rig/servers.js';
import { runSettings } from './run-settings.js';
import { planRounds } from './strikes/plan.js';

/** Only a backstop: every wait in the run has a deadline of its own. */
const TIMEOUT_MS = 12 * 3_600_000;
/** A smaller run may lack a rare outcome by chance. */
const EVENTS_FOR_EVERY_OUTCOME = 100_000;

const settings = runSettings();
const { seed, events, faults, brokers } = settings;
const startedAt = Date.now();
let servers: Servers | undefined;
let rig: Rig | undefined;

afterAll(async () => {
  await rig?.close();
  await servers?.close();
  await keepLogs();
});

async function keepLogs() {
  const file = `.build/faults/seed-${seed}.log`;
  await mkdir('.build/faults', { recursive: true });
  await writeFile(file, '');
  for (const [index, { stdout, stderr }] of (rig?.ledger.instances ?? []).entries()) {
    await appendFile(file, `# instance ${index + 1}\n${stdout}${stderr}`);
  }
  progress(`the instances' logs are in ${file}`);
}

/** Not through `console`, which jest holds back and decorates. */
function progress(line: string) {
  process.stdout.write(`[${String(Math.round((Date.now() - startedAt) / 1000)).padStart(4)} s] ${line}\n`);
}

const listed = (counts: object) =>
  Object.entries(counts)
    .map(([name, count]) => `${name} ${count}`)
    .join(', ');

test(
  `${events} events through ${faults} faults are all there, once and in order (seed ${seed})`,
  async () => {
    progress(`began at ${new Date(startedAt).toISOString()}`);
    progress(`FAULTS_SEED=${seed} FAULTS_EVENTS=${events} FAULTS_COUNT=${faults} FAULTS_BROKERS=${brokers}`);
    const rounds = planRounds(settings, new Random(seed + 3));
    servers = await Servers.start(brokers);
    rig = await Rig.create(servers, { seed, events });
    const run = new RandomRun(rig, rounds, progress);

    await run.run();
    progress('checking');
    const { findings, checked, outcomes } = rig.checker;
    const announced = new AnnouncementAudit(rig.rewinds, findings);
    const [verify] = await Promise.all([
      rig.command('verify'),
      rig.kafka.readAll(rig.entriesTopic, (record) => announced.note(record)),
    ]);
    await rig.checker.checkAtEnd(announced);

    const { acknowledged, resent } = rig.publisher.receipts;
    progress(`seed ${seed}: ${listed({ events: rig.workload.eventsMade, records: acknowledged, resent })}`);
    progress(`${run.faults} faults, and ${run.missed} that missed: ${listed(run.struck)}`);
    const gaveUp = rig.ledger.instances.filter(({ stdout }) => stdout.includes('Gave up waiting')).length;
    progress(
      `${rig.ledger.instances.length} instances, of which ${gaveUp} stopped without finishing their work`,
    );
    progress(`requests for balances: ${listed(rig.reader.requests)}`);
    progress(
      `checked: ${listed(checked)}; peak memory ${Math.round(process.resourceUsage().maxRSS / 1024)} MiB`,
    );
    progress(
      `${announced.announcements} announcements, ${announced.discarded} of entries that a restore discarded`,
    );
    progress(`verify: ${verify.output.trim().split('\n').at(-1)}`);
    progress(listed(findings.counts));

    expect({ ...findings.counts, examples: findings.examples }).toEqual({ ...NO_FINDINGS, examples: [] });
    expect(verify).toMatchObject({ code: 0 });
    expect(checked.reads).toBeGreaterThan(0);
    if (events >= EVENTS_FOR_EVERY_OUTCOME) expect(outcomes).toEqual(new Set([...ALL_TYPES, ...ALL_REASONS]));
  },
  TIMEOUT_MS,
);
