import type { Random } from '../../../bench/workload/random.js';
import type { AccountScript, Fields } from './account-script.js';

export function money(type: string, amountMinor: number | string): Fields {
  return { type, amountMinor, currency: 'BRL' };
}

interface Move {
  readonly weight: number;
  /** Arrival decides its place, or whether it stands. */
  readonly dependsOnArrival?: true;
  play(script: AccountScript, random: Random): void;
}

/** All that senders do to an account. A new type of event needs a move here and a rule in the model. */
const MOVES: Record<string, Move> = {
  credit: { weight: 400, play: (script) => script.mayReverse(script.numbered(script.credit())) },
  debit: { weight: 300, play: (script) => script.mayReverse(script.numbered(script.debit())) },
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
      script.numbered({ type: 'unfreeze' });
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
  limit: { weight: 10, play: (script, random) => script.numbered(money('limit', random.below(3) * 20_000)) },
  freeze: { weight: 4, play: (script) => script.numbered({ type: 'freeze' }) },
  unfreeze: { weight: 30, play: (script) => script.numbered({ type: 'unfreeze' }) },
  hold: { weight: 100, play: (script) => script.numbered(script.hold()) },
  capture: { weight: 100, play: (script) => script.mayReverse(script.numbered(script.capture())) },
  release: { weight: 20, play: (script) => script.numbered(script.release()) },
  anyHoldId: {
    weight: 15,
    play: (script, random) =>
      script.numbered(
        random.pick<Fields>([
          { ...money('hold', script.amount()), holdId: script.anyHoldId() },
          { ...money('capture', script.amount()), holdId: script.anyHoldId(), force: random.below(3) === 0 },
          { type: 'release', holdId: script.anyHoldId() },
        ]),
      ),
  },
  reversal: { weight: 40, play: (script) => script.numbered(script.reversal()) },
  duplicate: { weight: 60, play: (script) => script.repeatLast() },
  badRecord: { weight: 4, play: (script, random) => script.bad(random.pick(BAD_VALUES)(script.next)) },
  unnumbered: {
    weight: 150,
    dependsOnArrival: true,
    play: (script, random) =>
      script.mayReverse(script.unnumbered(random.below(2) ? script.credit() : script.debit())),
  },
  unnumberedCard: {
    weight: 50,
    dependsOnArrival: true,
    play: (script, random) =>
      script.unnumbered(script[random.pick(['hold', 'hold', 'capture', 'release', 'reversal'] as const)]()),
  },
  unnumberedControl: {
    weight: 6,
    dependsOnArrival: true,
    play: (script, random) =>
      script.unnumbered(random.pick([money('limit', 10_000), { type: 'freeze' }, { type: 'unfreeze' }])),
  },
  rivalOpening: { weight: 2, dependsOnArrival: true, play: (script) => script.rivalOpening() },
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
  (place) => json({ ...place, ...money('hold', 1) }),
  (place) => json({ ...place, type: 'reversal' }),
];

const byWeight = (moves: Move[]) => moves.flatMap((move) => Array<Move>(move.weight).fill(move));
export const ALL_MOVES = byWeight(Object.values(MOVES));
export const FIXED_MOVES = ALL_MOVES.filter((move) => !move.dependsOnArrival);
