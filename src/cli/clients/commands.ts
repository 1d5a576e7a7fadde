import { type Command, Option } from 'commander';
import { integerFrom, jsonOption, notEmpty, onlyOnce } from '../flags.js';
import type { BalanceOptions } from './balance.js';
import type { QuarantineOptions } from './quarantine.js';
import type { RepairOptions, RepairsOptions } from './repairs.js';
import type { StatementOptions } from './statement.js';

const MAX_WAIT_MS = 30_000;
const TIME = 'as in 2026-03-01T00:00:00Z';

/** The commands that need only the REST API. */
export function addClientCommands(program: Command): void {
  program
    .command('balance')
    .description('show the balances of accounts, now or in the past')
    .argument('<account...>', 'their ids', (id: string, earlier?: string[]) => [
      ...(earlier ?? []),
      notEmpty(id),
    ])
    .addOption(new Option('--at <time>', `the balance at this time, ${TIME}`).conflicts('atSequence'))
    .option('--at-sequence <number>', 'the balance after this number', integerFrom(0))
    .option('--min-sequence <number>', 'wait until this number is applied', integerFrom(0))
    .option('--wait-ms <ms>', 'how long --min-sequence waits (default: 2000)', integerFrom(0, MAX_WAIT_MS))
    .addOption(jsonOption('print one line of JSON for each account'))
    .action(async (ids: string[], options: BalanceOptions) =>
      (await import('./balance.js')).balance(ids, options),
    );

  program
    .command('statement')
    .description("show an account's movements, between its opening and closing balances")
    .argument('<account>', 'its id', notEmpty)
    .option('--from <time>', `the first time included, ${TIME}`)
    .option('--to <time>', 'the first time left out')
    .option('--recorded-before <time>', 'leave out what was recorded from this time on')
    .addOption(new Option('--csv', 'print CSV').conflicts('json'))
    .addOption(jsonOption())
    .action(async (id: string, options: StatementOptions) =>
      (await import('./statement.js')).statement(id, options),
    );

  addGapCommands(program.command('gaps'));
  addQuarantineCommands(program.command('quarantine'));

  program
    .command('repairs')
    .description('list the repairs, with who asked for each and why')
    .addOption(onlyOnce(new Option('--account <id>', "only this account's")))
    .option('--newest', 'the newest first')
    .addOption(jsonOption())
    .action(async (options: RepairsOptions) => (await import('./repairs.js')).listRepairs(options));

  program
    .command('status')
    .description('show the lag, and what needs attention')
    .addOption(jsonOption())
    .action(async (options: { json?: true }) => (await import('./status.js')).status(options));
}

function addGapCommands(gaps: Command): void {
  gaps
    .description('list the accounts that wait for a missing number, or repair one')
    .addOption(jsonOption())
    .action(async (options: { json?: true }) => (await import('./gaps.js')).listGaps(options));

  const repairs = [
    ['skip', 'give up on the missing number, so that the events parked behind it are applied'],
    ['dismiss', 'set a parked event aside, which frees its number'],
  ] as const;
  for (const [action, description] of repairs) {
    const command = repairCommand(gaps, action)
      .description(description)
      .argument('<account>', 'its id', notEmpty)
      .argument('<sequence>', 'the number', integerFrom(1));
    command.action(async (id: string, sequence: number) =>
      (await import('./gaps.js'))[action](id, sequence, command.optsWithGlobals<RepairOptions>()),
    );
  }
}

function addQuarantineCommands(quarantine: Command): void {
  quarantine
    .description('list the records that were invalid or in conflict, or repair them')
    .addOption(
      onlyOnce(
        new Option('--account <id>', 'only records that name this account or, in the risk stream, user'),
      ),
    )
    .addOption(
      onlyOnce(
        new Option('--cause <cause>', 'only those with this cause').choices([
          'invalid',
          'conflict',
          'already_open',
        ]),
      ),
    )
    .addOption(
      onlyOnce(
        new Option('--stream <name>', 'whose records (default: accounts)').choices([
          'accounts',
          'webhooks',
          'risk',
        ]),
      ),
    )
    .option('--resolved', 'list those that were retried or dismissed')
    .addOption(jsonOption())
    .action(async (options: QuarantineOptions) => (await import('./quarantine.js')).listQuarantine(options));

  const repairs = [
    ['retry', 'have the ledger judge quarantined records again'],
    ['dismiss', 'close quarantined records without applying them'],
  ] as const;
  for (const [action, description] of repairs) {
    const command = repairCommand(quarantine, action)
      .description(description)
      .argument('[id]', 'one record; or choose several with --account, --cause, --stream or --all', notEmpty)
      .option('--all', 'every open record of the stream');
    command.action(async (id: string | undefined) =>
      (await import('./quarantine.js')).repairQuarantine(action, id, command.optsWithGlobals()),
    );
  }
}

function repairCommand(parent: Command, name: string): Command {
  return parent
    .command(name)
    .requiredOption('--reason <text>', "why; it is kept with your key's name", notEmpty)
    .option(
      '--wait-ms <ms>',
      'how long to wait for the outcome (default: 5000)',
      integerFrom(0, MAX_WAIT_MS),
    );
}
