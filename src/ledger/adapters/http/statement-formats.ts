import { ApiProperty } from '@nestjs/swagger';
import { stringify } from 'csv-stringify/sync';
import { formatMajor } from '../../../kernel/currencies.js';
import { openAtField, withRawField } from '../../../kernel/raw-json.js';
import { DIGITS } from '../../../platform/http/source-view.js';
import type { Statement } from '../../application/past-balances.js';
import { occurredAtMsOf } from '../../domain/account-event.js';
import { EntryView, recordedEntryJson } from './entry-view.js';

const TIME = { type: String, format: 'date-time', nullable: true };

export class StatementHeading {
  @ApiProperty() accountId!: string;
  @ApiProperty({ type: String, nullable: true }) currency!: string | null;
  @ApiProperty(TIME) from!: string | null;
  @ApiProperty(TIME) to!: string | null;
  @ApiProperty(TIME) recordedBefore!: string | null;
}

class StatementLineView extends EntryView {
  @ApiProperty({ ...DIGITS, description: 'The opening balance plus the lines up to this one.' })
  runningBalanceMinor!: string;
}

export class StatementView extends StatementHeading {
  @ApiProperty(DIGITS) openingBalanceMinor!: string;
  @ApiProperty({ type: [StatementLineView] }) items!: StatementLineView[];
  @ApiProperty(DIGITS) closingBalanceMinor!: string;
}

export async function* statementJson(
  heading: StatementHeading,
  statement: Statement,
): AsyncGenerator<string> {
  let balanceMinor = statement.openingBalanceMinor;
  let separator = '';
  yield `${openAtField(JSON.stringify(heading), 'openingBalanceMinor')}"${balanceMinor}","items":[`;
  for await (const page of statement.movements) {
    const lines = page.map((entry) => {
      balanceMinor += entry.changeMinor;
      return withRawField(recordedEntryJson(entry), 'runningBalanceMinor', `"${balanceMinor}"`);
    });
    yield separator + lines.join(',');
    separator = ',';
  }
  yield `],"closingBalanceMinor":"${balanceMinor}"}`;
}

const CSV_HEADER = [
  ...['occurredAt', 'type', 'sequence', 'eventId', 'reference'],
  ...['currency', 'change', 'balance', 'changeMinor', 'balanceMinor'],
];

/** `decimals` is undefined for a currency that is no longer known, which leaves only the minor units. */
export async function* statementCsv(
  { currency, from, to }: StatementHeading,
  statement: Statement,
  decimals: number | undefined,
): AsyncGenerator<string> {
  let balanceMinor = statement.openingBalanceMinor;
  const major = (minor: bigint | null): string | null =>
    minor === null || decimals === undefined ? null : formatMajor(minor, decimals);
  const amounts = (changeMinor: bigint | null): unknown[] => [
    currency,
    ...[major(changeMinor), major(balanceMinor), changeMinor, balanceMinor],
  ];
  const csv = (rows: unknown[][], bom = false): string =>
    stringify(rows, { bom, record_delimiter: 'windows', quoted_match: /[\r\n]/ });

  // Without the byte-order mark, Excel does not read the file as UTF-8.
  yield csv([CSV_HEADER, [from, 'opening_balance', null, null, null, ...amounts(null)]], true);
  for await (const page of statement.movements) {
    yield csv(
      page.map((entry) => {
        const { type, sequence, eventId, reference } = entry.event;
        const occurredAt = new Date(occurredAtMsOf(entry)).toISOString();
        balanceMinor += entry.changeMinor;
        return [occurredAt, type, sequence, inert(eventId), inert(reference), ...amounts(entry.changeMinor)];
      }),
    );
  }
  yield csv([[to, 'closing_balance', null, null, null, ...amounts(null)]]);
}

/** A spreadsheet that expects another separator also starts a cell inside a field, whatever the quotes. */
const FORMULA_START = /(?<=^|[,;|\t\r\n])(?=[\s"]*[=+\-@＝＋－＠])/g;

function inert(text: string | null): string | null {
  return text?.replace(FORMULA_START, "'") ?? null;
}
