import { Random } from '../../../bench/workload/random.js';
import { ALL_MOVES, FIXED_MOVES, money } from './moves.js';

export interface SentEvent {
  accountId: string;
  sequence: number | 'none';
  type: string;
  amountMinor?: number | string;
  currency?: string;
  eventId?: string;
  force?: boolean;
  reference?: string;
  holdId?: string;
  final?: boolean;
  reverses?: number;
  reversesEventId?: string;
  expectedBalanceMinor?: number;
}

export interface ScriptedRecord {
  readonly account: number;
  /** Its number among the account's records. */
  readonly index: number;
  /** A valid event, or the value of a bad record. */
  readonly content: { event: SentEvent } | { bad: Buffer | null };
}

export const accountIdOf = (account: number) => `account-${account}`;

/** Such an account gets only numbered events that nothing contradicts, so it has one possible history. */
export const hasFixedHistory = (account: number) => account % 3 === 2;

export function valueOf({ content }: ScriptedRecord): Buffer | null {
  return 'event' in content ? Buffer.from(JSON.stringify(content.event)) : content.bad;
}

const ACCOUNTS_PER_ENDLESS_GAP = 41;
const ACCOUNTS_PER_ADOPTION = 7;
const REMEMBERED_TARGETS = 4;
/** So far above any balance that a rival opening never agrees with one. */
const RIVAL_OPENING_STEP = 10 ** 11;

export type Fields = Omit<SentEvent, 'accountId' | 'sequence'>;

/** The records of one account. They follow from the seed alone, so the checker makes them again. */
export class AccountScript {
  /** What the sender believes the account to hold. */
  funds = 0;
  /** Records that are neither bad nor repeats. */
  events = 0;
  private readonly accountId: string;
  private readonly random: Random;
  private readonly neverSent: number;
  /** The number that its openings have. */
  private readonly openedAt: number;
  private readonly openHolds: { holdId: string; left: number }[] = [];
  private readonly targets: SentEvent[] = [];
  private holdIds = 0;
  private rivalOpenings = 0;
  private sequence = 0;
  private eventIds = 0;
  private records = 0;
  private last: SentEvent | undefined;
  private made: ScriptedRecord[] = [];

  constructor(
    seed: number,
    private readonly account: number,
  ) {
    this.accountId = accountIdOf(account);
    this.random = new Random(new Random(seed).uint32() + account);
    const hasEndlessGap = (account + 1) % ACCOUNTS_PER_ENDLESS_GAP === 0;
    this.openedAt = account % ACCOUNTS_PER_ADOPTION === 3 ? 5 + this.random.below(5_000) : 0;
    this.neverSent = hasEndlessGap ? this.openedAt + 1 + this.random.below(30) : Infinity;
  }

  move(): ScriptedRecord[] {
    this.made = [];
    if (this.records === 0) this.begin();
    this.random.pick(hasFixedHistory(this.account) ? FIXED_MOVES : ALL_MOVES).play(this, this.random);
    return this.made;
  }

  get next() {
    return { accountId: this.accountId, sequence: this.sequence + 1 };
  }

  amount() {
    return 1 + this.random.below(100_000);
  }

  credit() {
    const amount = this.amount();
    this.funds += amount;
    return money('credit', amount);
  }

  /** Most of the funds, so that it is declined if an earlier credit is missing or late. */
  debit() {
    const amount = Math.floor(this.funds * (0.6 + 0.35 * this.random.fraction()));
    this.funds -= amount;
    return money('debit', amount);
  }

  hold() {
    const hold = { holdId: `h${++this.holdIds}`, left: Math.floor(this.funds * this.random.fraction()) };
    this.funds -= hold.left;
    this.openHolds.push(hold);
    return { ...money('hold', hold.left), holdId: hold.holdId };
  }

  /** Of the oldest hold: all of it, a part, a part with more to come, or too much. */
  capture(): Fields {
    const { holdId, left } = this.nextHold();
    const part = Math.floor(left * this.random.fraction());
    const fields = this.random.pick([
      money('capture', left),
      { ...money('capture', part), final: true },
      { ...money('capture', part), final: false },
      { ...money('capture', left + 1), force: this.random.below(2) === 0 },
    ]);
    if (fields.final === false) this.openHolds.push({ holdId, left: left - part });
    return { ...fields, holdId };
  }

  release() {
    const { holdId, left } = this.nextHold();
    this.funds += left;
    return { type: 'release', holdId };
  }

  /** Open, closed long ago, or not yet used. */
  anyHoldId() {
    return `h${1 + this.random.below(this.holdIds + 2)}`;
  }

  mayReverse(event: SentEvent) {
    this.targets[this.random.below(Math.min(this.targets.length + 1, REMEMBERED_TARGETS))] = event;
  }

  /** Its target may have been declined, or reversed before. */
  reversal(): Fields {
    if (this.targets.length === 0) return { type: 'reversal', reverses: this.sequence + 2 };
    const { sequence, eventId } = this.random.pick(this.targets);
    if (sequence === 'none') return { type: 'reversal', reversesEventId: eventId };
    const names = eventId
      ? [{ reversesEventId: eventId }, { reverses: sequence, reversesEventId: eventId }]
      : [];
    return { type: 'reversal', ...this.random.pick([{ reverses: sequence }, ...names]) };
  }

  /** It stands if it comes before every numbered entry, and is quarantined otherwise. */
  rivalOpening() {
    this.open(++this.rivalOpenings * RIVAL_OPENING_STEP);
  }

  newEventId() {
    return `e${++this.eventIds}`;
  }

  numbered(fields: Fields) {
    if (this.sequence + 1 === this.neverSent) this.sequence++;
    const event: SentEvent = { accountId: this.accountId, sequence: ++this.sequence, ...fields };
    if (this.random.below(2)) event.eventId ??= this.newEventId();
    if (this.random.below(20) === 0) event.reference = `fatura nº ${this.sequence}`;
    if (this.random.below(10) === 0) event.expectedBalanceMinor = this.funds;
    return this.send(event);
  }

  unnumbered(fields: Fields) {
    return this.send({ accountId: this.accountId, sequence: 'none', eventId: this.newEventId(), ...fields });
  }

  send(event: SentEvent) {
    this.events++;
    this.add({ event: (this.last = event) });
    return event;
  }

  repeatLast() {
    if (this.last) this.add({ event: this.last });
  }

  bad(value: Buffer | null) {
    this.add({ bad: value });
  }

  private begin() {
    const { accountId, openedAt } = this;
    if (openedAt === 0) {
      // An opening at 0 races the first event.
      if (!hasFixedHistory(this.account) && this.random.below(10) === 0) this.rivalOpening();
      return;
    }
    const sendOld = (sequence: number) =>
      this.send({ accountId, sequence, ...money('credit', this.amount()) });
    // These are already in the opening's amount. None has number 1, which could begin the account before it.
    sendOld(openedAt - 2);
    sendOld(openedAt);
    const amount = this.amount() - 20_000;
    this.open(amount);
    sendOld(openedAt - 1);
    this.sequence = openedAt;
    this.funds = Math.max(0, amount);
  }

  private open(amountMinor: number) {
    this.send({ accountId: this.accountId, sequence: this.openedAt, ...money('open', amountMinor) });
  }

  private nextHold() {
    return this.openHolds.shift() ?? { holdId: this.anyHoldId(), left: 0 };
  }

  private add(content: ScriptedRecord['content']) {
    this.made.push({ account: this.account, index: this.records++, content });
  }
}
