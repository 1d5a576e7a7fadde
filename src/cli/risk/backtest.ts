import { UserError } from '../../kernel/user-error.js';
import { loadSettings } from '../../platform/config/load-settings.js';
import type { Settings } from '../../platform/config/settings.js';
import { readTopic, stretchesOf } from '../../platform/kafka/consumer/read-topic.js';
import { readRulesFile } from '../../risk/adapters/yaml/rules-file.js';
import { Backtest } from '../../risk/application/backtest.js';
import { withCluster } from '../cluster.js';
import { openInput, textOf } from '../publish/input.js';
import { isJson, readJson } from '../publish/json-rows.js';
import { report } from '../report.js';
import { describeBacktest } from './describe-backtest.js';

export interface BacktestOptions {
  readonly rules: string;
  readonly file?: string;
  readonly encoding?: string;
  readonly against?: string;
  readonly examples: number;
  readonly json?: true;
}

export async function backtest(options: BacktestOptions): Promise<void> {
  const { rules, file, encoding, against, examples, json } = options;
  if (encoding !== undefined && file === undefined) throw new UserError('--encoding needs --file.');
  const settings = loadSettings();
  const run = new Backtest(
    readRulesFile(rules),
    readRulesFile(against ?? settings.RISK_RULES_FILE),
    examples,
  );
  await (file === undefined ? addTopic(run, settings) : addFile(run, file, encoding));
  report(run.finish(), describeBacktest, json);
}

async function addTopic(run: Backtest, settings: Settings): Promise<void> {
  if (settings.KAFKA_BROKERS === undefined)
    throw new UserError('Give --file, or set KAFKA_BROKERS to replay the topic.');
  const topic = settings.RISK_EVENTS_TOPIC;
  await withCluster(settings, async (cluster) => {
    const stretches = await stretchesOf(cluster.admin, topic);
    await readTopic(
      cluster.kafka,
      { ...cluster, topic, stretches },
      ({ value, timestampMs, partition, offset }) =>
        run.add({ value, timestampMs, partition, place: Number(offset) }),
    );
  });
}

async function addFile(run: Backtest, path: string, encoding: string | undefined): Promise<void> {
  const input = await openInput(path);
  try {
    const text = await textOf(input, encoding, () => undefined);
    if (text.head.trim() !== '' && !isJson(text.head))
      throw new UserError('The events must be JSON Lines or a JSON array.');
    const timestampMs = Date.now();
    await readJson(text, {
      event: (place, json) => run.add({ value: Buffer.from(json), timestampMs, partition: null, place }),
      fault: (place, message) => run.reject({ partition: null, place }, message),
      note: (message) => console.error(message),
    });
  } finally {
    await input.close();
  }
}
