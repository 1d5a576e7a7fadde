import { type Command, InvalidArgumentError, Option } from 'commander';
import { encodingOption } from '../flags.js';

export type DecimalMark = 'point' | 'comma';
export type DateOrder = 'dmy' | 'mdy' | 'ymd';

export interface CsvOptions {
  readonly column?: readonly (readonly [field: string, header: string])[];
  readonly set?: readonly (readonly [field: string, value: string])[];
  readonly decimalMark?: DecimalMark;
  readonly positive?: 'credit' | 'debit';
  readonly dateOrder?: DateOrder;
  readonly timezone?: string;
  readonly clockChange?: 'earlier' | 'later';
  readonly idScope?: string;
  readonly keepLines?: readonly number[];
  readonly skipLines?: readonly number[];
}

export interface PublishOptions extends CsvOptions {
  readonly dryRun?: true;
  readonly print?: true;
  readonly wait?: true;
  readonly json?: true;
  readonly encoding?: string;
}

const CSV_OPTIONS = [
  new Option('--column <field=header>', 'read a field from this column; may be repeated').argParser(pairs),
  new Option('--set <field=value>', 'give every row this value; may be repeated').argParser(pairs),
  new Option('--decimal-mark <mark>', 'what stands before the decimals').choices(['point', 'comma']),
  new Option('--positive <type>', 'what a positive amount is, with no type').choices(['credit', 'debit']),
  new Option('--date-order <order>', 'the order of day, month and year').choices(['dmy', 'mdy', 'ymd']),
  new Option('--timezone <zone>', 'for times with no offset, and dates: UTC, America/Sao_Paulo, UTC-3'),
  new Option('--clock-change <which>', 'for a time that clocks repeat or skip').choices(['earlier', 'later']),
  new Option('--id-scope <name>', 'a name for this batch, for rows with no sequence or eventId'),
  new Option('--skip-lines <numbers>', 'lines that are not events, comma-separated').argParser(lineNumbers),
  new Option('--keep-lines <numbers>', 'lines that are events, though they look otherwise').argParser(
    lineNumbers,
  ),
];

export function withPublishOptions(command: Command): Command {
  command
    .option('--dry-run', 'check the file and publish nothing; needs no server')
    .addOption(
      new Option('--print', 'a dry run that prints the events as JSON Lines').implies({ dryRun: true }),
    )
    .addOption(new Option('--wait', 'wait for the ledger, and count the outcomes').conflicts('dryRun'))
    .option('--json', 'print the summary as one line of JSON')
    .addOption(encodingOption())
    .optionsGroup('For CSV:');
  for (const option of CSV_OPTIONS) command.addOption(option);
  return command;
}

export function csvFlagsIn(options: CsvOptions): string[] {
  return CSV_OPTIONS.filter((option) => option.attributeName() in options).map(({ long }) => long as string);
}

function pairs(text: string, earlier: [string, string][] = []): [string, string][] {
  const at = text.indexOf('=');
  if (at < 1) throw new InvalidArgumentError('It must be a field, an equals sign and a text.');
  return [...earlier, [text.slice(0, at), text.slice(at + 1).trim()]];
}

function lineNumbers(text: string, earlier: number[] = []): number[] {
  if (!/^\d+(,\d+)*$/.test(text)) throw new InvalidArgumentError('It must be line numbers, as in 2,58.');
  return [...earlier, ...text.split(',').map(Number)];
}
