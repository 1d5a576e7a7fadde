import { resolve } from 'node:path';
import { Command, InvalidArgumentError } from 'commander';

export interface Sizes {
  readonly seed: number;
  readonly events: number;
  readonly accounts: number;
  readonly manyAccounts: number;
  readonly riskUsers: number;
  readonly ledgerEntries: number;
  readonly seconds: number;
  readonly warmUpSeconds: number;
  readonly runs: number;
}

export interface Options extends Sizes {
  readonly only?: string[];
  readonly list?: true;
  readonly json?: string;
  readonly chart?: string;
  readonly from?: string;
}

export function parseOptions(comparisonNames: readonly string[]): Options {
  const names = (text: string): string[] => {
    const unknown = text.split(',').filter((name) => !comparisonNames.includes(name));
    if (unknown.length > 0) throw new InvalidArgumentError(`Choose from: ${comparisonNames.join(', ')}.`);
    return text.split(',');
  };
  const command = new Command('npm run bench --')
    .description('Measures convoy-ledger beside reference programs, on a Kafka and a PostgreSQL of its own.')
    .option('--only <names>', 'run these comparisons, comma-separated', names)
    .option('--list', 'name the comparisons, and run none')
    .option('--seed <n>', 'decides every event', wholeNumber(0), 1)
    .option('--events <n>', 'events in a backlog', wholeNumber(1), 1_000_000)
    .option('--accounts <n>', 'accounts that they are spread over', wholeNumber(1), 10_000)
    .option(
      '--many-accounts <n>',
      'the same, for many-accounts; and users, for the memory of risk',
      wholeNumber(1),
      1_000_000,
    )
    .option('--risk-users <n>', 'users of the risk engine', wholeNumber(5), 100_000)
    .option('--ledger-entries <n>', 'entries in the large ledger', wholeNumber(1), 10_000_000)
    .option('--seconds <n>', 'length of a timed run', wholeNumber(1), 5)
    .option('--warm-up-seconds <n>', 'uncounted time before a timed run', wholeNumber(0), 3)
    .option('--runs <n>', 'runs of each side; the median is reported', wholeNumber(1), 3)
    .option('--json <file>', "write the report, with every run's figure", path)
    .option('--chart <file>', 'write the report as an SVG bar chart', path)
    .option('--from <file>', 'read the report from an earlier --json, and run nothing', path);
  return command.parse().opts<Options>();
}

function wholeNumber(least: number): (text: string) => number {
  return (text) => {
    if (/^\d{1,9}$/.test(text) && Number(text) >= least) return Number(text);
    throw new InvalidArgumentError(`It must be a whole number from ${least} to 999999999.`);
  };
}

/** npm runs scripts in the package's root, wherever the user was. */
function path(file: string): string {
  return resolve(process.env.INIT_CWD ?? '.', file);
}
