import type { Currencies } from '../../kernel/currencies.js';
import { describeFaults } from '../../kernel/json-fields.js';
import { UserError } from '../../kernel/user-error.js';
import type { AccountEvent } from '../../ledger/domain/account-event.js';
import { isInvalid, parseEvent } from '../../ledger/domain/parse-event.js';
import { Conventions } from './csv/conventions.js';
import { readCsv } from './csv/csv-rows.js';
import { isMadeId } from './csv/identity.js';
import { isJson, readJson } from './json-rows.js';
import { csvFlagsIn, type CsvOptions } from './options.js';
import { counted, type RowSink, type Text } from './rows.js';
import { digestOf, Tally } from './tally.js';

const MAX_LISTED_FAULTS = 50;

/** Where the valid events wait until the whole file is known to be sound. */
export interface Keeper {
  keep(accountId: string, record: Buffer): void;
  clear(): void;
}

export async function checkFile(
  text: Text,
  options: CsvOptions,
  currencies: Currencies,
  keeper?: Keeper,
): Promise<Check> {
  if (text.head.trim() === '') throw new UserError('The file is empty.');
  if (isJson(text.head)) {
    const flags = csvFlagsIn(options);
    if (flags.length > 0) throw new UserError(`The file is JSON; only CSV takes ${flags.join(' or ')}.`);
    const check = new Check(currencies, keeper);
    await readJson(text, check);
    return check.finish();
  }

  const conventions = new Conventions(options);
  for (;;) {
    const check = new Check(currencies, keeper);
    await readCsv(text, options, conventions, currencies, check);
    if (!conventions.takeLateAnswer()) return check.finish();
    keeper?.clear();
  }
}

/** One reading of a file: its faults, and what its valid events add up to. */
export class Check implements RowSink {
  events = 0;
  faultCount = 0;
  readonly faults: { line: number; message: string }[] = [];
  readonly notes: string[] = [];
  readonly totals = new Map<string, { currency: string; type: string; events: number; minor: bigint }>();
  private readonly claims = new Tally();
  private reversals = 0;
  private readonly repeats = { count: 0, firstLine: 0 };

  constructor(
    private readonly currencies: Currencies,
    private readonly keeper?: Keeper,
  ) {}

  event(line: number, json: string): void {
    const record = Buffer.from(json);
    const event = parseEvent(record, this.currencies);
    if (isInvalid(event)) return this.fault(line, describeFaults(event.faults));
    if (event.type === 'reversal') this.reversals++;
    this.events++;
    this.addToTotals(event);
    this.lookForRepeat(line, event);
    if (this.faultCount === 0) this.keeper?.keep(event.accountId, record);
  }

  fault(line: number, message: string): void {
    if (++this.faultCount <= MAX_LISTED_FAULTS) this.faults.push({ line, message });
  }

  note(message: string): void {
    this.notes.push(message);
  }

  finish(): this {
    const { count, firstLine } = this.repeats;
    if (count > 0) {
      this.note(
        `An account's sequence or eventId is repeated in ${counted(count, 'row')}, first on line ${firstLine}. ` +
          'The ledger posts only the first row with each.',
      );
    }
    if (this.reversals > 0) this.note('A reversal undoes its whole entry, whatever amount its row has.');
    return this;
  }

  private addToTotals({ currency, type, amountMinor }: AccountEvent): void {
    if (currency === null || amountMinor === null) return;
    const key = `${currency} ${type}`;
    let total = this.totals.get(key);
    if (!total) this.totals.set(key, (total = { currency, type, events: 0, minor: 0n }));
    total.events++;
    total.minor += amountMinor;
  }

  /** Of two payments with one number or id and one amount, the ledger would only count the second, as a duplicate. */
  private lookForRepeat(line: number, { accountId, sequence, eventId }: AccountEvent): void {
    if (sequence === null && isMadeId(eventId as string)) return;
    if (this.claims.add(digestOf(JSON.stringify([accountId, sequence ?? eventId]))) === 1) return;
    this.repeats.count++;
    this.repeats.firstLine ||= line;
  }
}
