import { Random } from '../../../bench/workload/random.js';

export interface SentEvent {
  accountId: string;
  sequence: number | 'none';
  type: string;
  amountMinor?: number | string;
  currency?: string;
  eventId?: string;
  force?: boolean;
  reference?: string;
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

interface Move {
  readonly weight: number;
  /** Arrival decides its place, or whether it stands. */
  readonly dependsOnArrival?: true;
  play(script: AccountScript, random: Random): void;
}

/** All that senders do to an account. A new type of event needs a move here and a rule in the model. */
const MOVES: Record<string, Move> = {
  credit: { weight: 400, play: (script) => script.numbered(script.credit()) },
  debit: { weight: 350, play: (script) => script.numbered(script.debit()) },
  overdraw: {
    weight: 20,
    play: (script) => script.numbered(money('debit', script.funds + script.amount())),
  },
  forcedFee: { weight: 10, play: (script) => script.numbered({ ...money('debit', 50), force: true }) },
  skip: { weight: 10, play: (script) => script.numbered({ type: 'skip' }) },
  foreignCurrency: {
    weight: 5,
    play(script) {
      script.numbered(script.credit());
      script.numbered({ ...money('credit', script.amount()), currency: 'USD' });
    },
  },
  beyondDoubles: {
    weight: 3,
    play(script, random) {
      const amount = random.pick(['9007199254740993', '9223372036854775807']);
      script.numbered(money('credit', amount));
      script.numbered(money('debit', amount));
    },
  },
  reusedEventId: {
    weight: 1,
    play(script) {
      const eventId = script.newEventId();
      script.numbered({ ...script.credit(), eventId });
      script.numbered({ ...money('credit', script.amount()), eventId });
    },
  },
  duplicate: { weight: 50, play: (script) => script.repeatLast() },
  badRecord: { weight: 4, play: (script, random) => script.bad(random.pick(BAD_VALUES)(script.next)) },
  unnumbered: {
    weight: 150,
    dependsOnArrival: true,
    play: (script, random) => script.unnumbered(random.below(2) ? script.credit() : script.debit()),
  },
  contradiction: {
    weight: 4,
    dependsOnArrival: true,
    play(script, random) {
      const amountMinor = script.amount();
      const fields = money('credit', amountMinor);
      const first = random.below(2) ? script.numbered(fields) : script.unnumbered(fields);
      script.send({ ...first, amountMinor: amountMinor + 1 });
    },
  },
  eventIdOnBothKinds: {
    weight: 1,
    dependsOnArrival: true,
    play(script) {
      const [eventId, amountMinor] = [script.newEventId(), script.amount()];
      script.numbered({ ...money('credit', amountMinor), eventId });
      script.unnumbered({ ...money('credit', amountMinor + 1), eventId });
    },
  },
};

const json = (value: object) => Buffer.from(JSON.stringify(value));

/** Each is given the place of the account's next event, which it must not take. */
const BAD_VALUES: ((place: object) => Buffer | null)[] = [
  () => null,
  () => Buffer.alloc(0),
  (place) => Buffer.concat([Buffer.from([0xff, 0x00, 0xfe]), json(place)]),
  (place) => json({ ...place, ...money('credit', 1) }).subarray(0, -1),
  (place) => json({ ...place, ...money('credit', -5) }),
  (place) => json({ ...place, ...money('credit', 1.5) }),
  (place) => json({ ...place, ...money('gift', 1) }),
  (place) => json({ ...place, ...money('credit', 1), reference: 'a\u0000b' }),
];

const byWeight = (moves: Move[]) => moves.flatMap((move) => Array<Move>(move.weight).fill(move));
const ALL_MOVES = byWeight(Object.values(MOVES));
const FIXED_MOVES = ALL_MOVES.filter((move) => !move.dependsOnArrival);
const ACCOUNTS_PER_ENDLESS_GAP = 41;

type Fields = Omit<SentEvent, 'accountId' | 'sequence'>;

function money(type: string, amountMinor: number | string): Fields {
  return { type, amountMinor, currency: 'BRL' };
}

/** The records of one account. They follow from the seed alone, so the checker makes them again. */
export class AccountScript {
  /** What the sender believes the account to hold. */
  funds = 0;
  /** Records that are neither bad nor repeats. */
  events = 0;
  private readonly accountId: string;
  private readonly random: Random;
  private readonly neverSent: number;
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
    this.neverSent = hasEndlessGap ? 1 + this.random.below(30) : Infinity;
  }

  move(): ScriptedRecord[] {
    this.made = [];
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

  newEventId() {
    return `e${++this.eventIds}`;
  }

  numbered(fields: Fields) {
    if (this.sequence + 1 === this.neverSent) this.sequence++;
    const event: SentEvent = { accountId: this.accountId, sequence: ++this.sequence, ...fields };
    if (this.random.below(2)) event.eventId ??= this.newEventId();
    if (this.random.below(20) === 0) event.reference = `fatura nº ${this.sequence}`;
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

  private add(content: ScriptedRecord['content']) {
    this.made.push({ account: this.account, index: this.records++, content });
  }
}
