import { Command, InvalidArgumentError } from 'commander';
import type { TopicShape } from '../platform/kafka/topics.js';
import { VERSION } from '../platform/version.js';
import { type PublishOptions, withPublishOptions } from './publish/options.js';

// Each command loads its own code, so that none waits for another's libraries.

export const program = new Command('convoy-ledger')
  .description('Exact balances in PostgreSQL from a Kafka stream of account events.')
  .version(VERSION)
  .showHelpAfterError('Add --help for usage.');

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
  .action(async (shape: Pick<TopicShape, 'partitions' | 'retentionMs'> & Partial<TopicShape>) =>
    (await import('./topics.js')).createMissingTopics(shape),
  );

program
  .command('migrate')
  .description('bring the tables in DATABASE_URL up to date')
  .action(async () => (await import('./migrate.js')).runMigrations());

program
  .command('demo')
  .description('show the convoy pattern on a throwaway stack')
  .action(async () => (await import('./demo/demo.js')).demo());

program
  .command('verify')
  .description('recompute every account in DATABASE_URL from its entries; exit 1 and name each that differs')
  .action(async () => (await import('./verify.js')).verify());

withPublishOptions(program.command('publish'))
  .description('check a file of events (CSV, JSON Lines or a JSON array), then publish it to LEDGER_URL')
  .argument('<file>', 'the file, or - for standard input')
  .action(async (file: string, options: PublishOptions) =>
    (await import('./publish/publish.js')).publish(file, options),
  );

function integerFrom(minimum: number): (text: string) => number {
  return (text) => {
    if (/^-?\d{1,15}$/.test(text) && Number(text) >= minimum) return Number(text);
    throw new InvalidArgumentError(`It must be a whole number, ${minimum} or more.`);
  };
}
