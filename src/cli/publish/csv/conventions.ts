import type { CsvOptions, DateOrder, DecimalMark } from '../options.js';

/** Why a cell cannot be read: the words that follow its field and its text. Not an Error, whose stack is costly. */
export class Unreadable {
  constructor(readonly reason: string) {}
}

/** A way of writing that holds for a whole file. A flag gives it, or else the first value that shows it. */
export class Convention<Choice extends string> {
  private shownOnLine: number | undefined;
  private wasMissed = false;

  constructor(
    private readonly describe: (choice: Choice) => string,
    private choice?: Choice,
    private readonly flag?: string,
  ) {}

  get isGiven(): boolean {
    return this.choice !== undefined && this.shownOnLine === undefined;
  }

  /** For a value that can be read in only one way. */
  observe(choice: Choice, line: number): Unreadable | undefined {
    if (this.choice === undefined) [this.choice, this.shownOnLine] = [choice, line];
    if (this.choice === choice) return undefined;
    const witness = this.isGiven ? `${String(this.flag)} asks for` : `line ${String(this.shownOnLine)} has`;
    return new Unreadable(`has ${this.describe(choice)}, but ${witness} ${this.describe(this.choice)}`);
  }

  /** For a value that can be read in several. */
  ask(): Choice | undefined {
    this.wasMissed ||= this.choice === undefined;
    return this.choice;
  }

  takeLateAnswer(): boolean {
    const isLate = this.wasMissed && this.choice !== undefined;
    this.wasMissed = false;
    return isLate;
  }
}

export class Conventions {
  readonly decimalMark: Convention<DecimalMark>;
  readonly dateOrder: Convention<DateOrder>;
  /** Where most debits have one sign, the other sign means a refund, and not one more debit. */
  readonly debitSign = new Convention<'positive' | 'negative'>((sign) => `a ${sign} debit`);

  constructor({ decimalMark, dateOrder }: CsvOptions) {
    this.decimalMark = new Convention((mark) => `a decimal ${mark}`, decimalMark, '--decimal-mark');
    this.dateOrder = new Convention((order) => `the order ${order}`, dateOrder, '--date-order');
  }

  /** Whether a line has settled what an earlier one left open, so that the file must be read again. */
  takeLateAnswer(): boolean {
    return [this.decimalMark, this.dateOrder].map((each) => each.takeLateAnswer()).includes(true);
  }
}
