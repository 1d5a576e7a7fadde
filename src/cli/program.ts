import { Command, InvalidArgumentError } from 'commander';
import { VERSION } from '../platform/version.js';
import { addClientCommands } from './clients/commands.js';
import { encodingOption, integerFrom, jsonOption } from './flags.js';
import type { PlanOptions } from './partitions/plan.js';
import type { SkewOptions } from './partitions/skew.js';
import { type PublishOptions, withPublishOptions } from './publish/options.js';
import type { BacktestOptions } from './risk/backtest.js';
import type { TopicsOptions } from './topics.js';

// Each command loads its own code, so that none waits for another's libraries.

export const program = new Command('convoy-ledger')
  .description('Exact balances in PostgreSQL from a Kafka stream of account events.')
  // With the usual -V, any id or reason that starts so would print the version and exit 0.
  .version(VERSION, '--version')
  .showHelpAfterError('Add --help for usage.')
  .configureHelp({ showGlobalOptions: true })
  .addHelpText(
    'after',
    `
Clients of the REST API read LEDGER_URL and LEDGER_API_KEY; on the local stack they need neither.
Exit codes: 0 done, 1 failed, 2 a repair is accepted but still pending.`,
  );

program
  .command('serve')
  .description('run the service; with neither DATABASE_URL nor KAFKA_BROKERS, on the local stack')
  .action(async () => (await import('./serve.js')).serve());

program
  .command('stack')
  .description('run only the local stack: Kafka and PostgreSQL under DATA_DIR')
  .option('--json', 'print their addresses as one line of JSON')
  .action(async (options: { json?: true }) => (await import('./stack.js')).stack(options));

program
  .command('topics')
  .description('manage the topics on your own cluster')
  .command('create')
  .description('create the topics that are missing on KAFKA_BROKERS')
  .option('--partitions <count>', 'partitions per topic', integerFrom(1), 3)
  .option(
    '--replication <count>',
    'copies of each partition (default: 3, or every broker if fewer)',
    integerFrom(1),
  )
  .option(
    '--min-insync-replicas <count>',
    'copies that must confirm a write (default: 2, or 1 with one copy)',
    integerFrom(1),
  )
  .option('--retention-ms <ms>', 'how long records are kept; -1 is for ever', integerFrom(-1), -1)
  .addOption(jsonOption())
  .action(async (options: TopicsOptions) => (await import('./topics.js')).createMissingTopics(options));

program
  .command('migrate')
  .description('bring the tables in DATABASE_URL up to date')
  .addOption(jsonOption())
  .action(async (options: { json?: true }) => (await import('./migrate.js')).runMigrations(options));

program
  .command('demo')
  .description('show the convoy pattern on a throwaway stack')
  .action(async () => (await import('./demo/demo.js')).demo());

program
  .command('verify')
  .description('recompute every account in DATABASE_URL from its entries; exit 1 and name each that differs')
  .addOption(jsonOption())
  .action(async (options: { json?: true }) => (await import('./verify.js')).verify(options));

withPublishOptions(program.command('publish'))
  .description('check a file of events (CSV, JSON Lines or a JSON array), then publish it to LEDGER_URL')
  .argument('<file>', 'the file, or - for standard input')
  .action(async (file: string, options: PublishOptions) =>
    (await import('./publish/publish.js')).publish(file, options),
  );

addClientCommands(program);

const partitions = program.command('partitions').description('size a topic, and see how its load is spread');

function samplingCommand(name: string): Command {
  return partitions
    .command(name)
    .option('--topic <name>', 'any topic on KAFKA_BROKERS (default: ACCOUNT_EVENTS_TOPIC)')
    .option(
      '--sample <records>',
      'how many of its newest records to read',
      integerFrom(1, 1_000_000),
      100_000,
    )
    .addOption(jsonOption());
}

samplingCommand('plan')
  .description('work out how many partitions a load needs, and the share of keys that would move')
  .requiredOption('--produce-rate <rate>', 'records a second to be written at the peak', rate)
  .requiredOption('--consume-rate <rate>', 'records a second to be read at the peak', rate)
  .option('--partition-write-rate <rate>', 'records a second that one partition takes', rate)
  .option('--partition-read-rate <rate>', 'records a second that a consumer handles from one partition', rate)
  .option('--measure', "measure one partition's rates on a temporary topic")
  .option('--record-bytes <bytes>', 'the size of a record, for --measure', integerFrom(1, 900_000), 200)
  .option('--current <count>', "the present number of partitions (default: the topic's)", integerFrom(1))
  .action(async (options: PlanOptions) => (await import('./partitions/plan.js')).plan(options));

samplingCommand('skew')
  .description('show the load on each partition, the hottest keys and the share of records with no key')
  .option('--top <count>', 'how many keys to list', integerFrom(0), 10)
  .action(async (options: SkewOptions) => (await import('./partitions/skew.js')).skew(options));

program
  .command('risk')
  .description('work with risk rules')
  .command('backtest')
  .description(
    'replay events through a rules file, change nothing, and report the decisions that would differ',
  )
  .requiredOption('--rules <file>', 'the rules to try')
  .option(
    '--file <events>',
    'JSON Lines or a JSON array, or - for standard input (default: RISK_EVENTS_TOPIC)',
  )
  .addOption(encodingOption())
  .option('--against <file>', 'the rules to compare with (default: RISK_RULES_FILE, or the shipped rules)')
  .option(
    '--examples <count>',
    'how many changed decisions and bad records to list',
    integerFrom(0, 1_000),
    10,
  )
  .addOption(jsonOption())
  .action(async (options: BacktestOptions) => (await import('./risk/backtest.js')).backtest(options));

function rate(text: string): number {
  if (/^\d{1,9}(\.\d{1,3})?$/.test(text) && Number(text) > 0) return Number(text);
  throw new InvalidArgumentError(
    'It must be above 0 and below a billion, with at most three decimals, as in 2500.',
  );
}
