import { readFile, writeFile } from 'node:fs/promises';
import { constants } from 'node:os';
import { COMPARISONS } from './comparisons/index.js';
import { type Options, parseOptions } from './options.js';
import { chartOf } from './report/chart.js';
import { describeMachine } from './report/machine.js';
import { judge, type Report } from './report/report.js';
import { tableHead, tableLine } from './report/table.js';
import { Rig } from './rig/rig.js';

const options = parseOptions(COMPARISONS.map(({ name }) => name));

if (options.list) {
  for (const { name, summary } of COMPARISONS) console.log(name.padEnd(16) + summary);
} else if (options.from !== undefined) {
  const report = JSON.parse(await readFile(options.from, 'utf8')) as Report;
  console.log([tableHead(report), ...report.rows.map(tableLine)].join('\n'));
  await save(report, options);
} else {
  await measure(options);
}

async function measure({ only, json, chart, ...sizes }: Options): Promise<void> {
  console.error('Starting Kafka and PostgreSQL');
  const starting = Rig.start(sizes);
  const stop = async (exitCode: number): Promise<never> => {
    await (await starting.catch(() => undefined))?.stop();
    process.exit(exitCode);
  };
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) {
    process.on(signal, () => void stop(128 + constants.signals[signal]));
  }
  process.stdout.on('error', () => void stop(1));
  process.on('uncaughtException', (error) => {
    console.error(error);
    void stop(1);
  });

  const rig = await starting;
  const report: Report = { machine: await describeMachine(rig), sizes, rows: [], failures: [] };
  // Saved as it grows, so that a bad path shows at once and an interrupted run keeps its rows.
  await save(report, { json, chart });
  console.log(tableHead(report));

  for (const comparison of COMPARISONS.filter(({ name }) => only?.includes(name) ?? true)) {
    try {
      for await (const measurement of comparison.run(rig)) {
        const row = judge(comparison.name, measurement);
        report.rows.push(row);
        console.log(tableLine(row));
      }
    } catch (error) {
      if (rig.isStopping) return;
      report.failures.push({ comparison: comparison.name, error: String(error) });
      console.error(`${comparison.name} failed:`, error);
    }
    await save(report, { json, chart });
  }

  const met = report.rows.filter((row) => row.met).length;
  console.log(`\n${met} of ${report.rows.length} targets met, in ${Math.round(process.uptime())} s.`);
  // A missed target is a result. Only a wrong balance or a broken run is an error.
  await stop(report.failures.length > 0 ? 1 : 0);
}

async function save(report: Report, { json, chart }: Pick<Options, 'json' | 'chart'>): Promise<void> {
  if (json !== undefined) await writeFile(json, `${JSON.stringify(report, null, 2)}\n`);
  if (chart !== undefined) await writeFile(chart, chartOf(report));
}
