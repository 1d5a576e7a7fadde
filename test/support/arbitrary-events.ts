import fc from 'fast-check';

const LARGEST = '9223372036854775807';
const EVENTS_PER_HOLD_ID = 8;

const mostly = <T>(usual: fc.Arbitrary<T>, rare: fc.Arbitrary<T>, weight = 15) =>
  fc.oneof({ arbitrary: usual, weight }, { arbitrary: rare, weight: 1 });
const sometimes = <T>(value: fc.Arbitrary<T>, oneIn: number) =>
  mostly<T | undefined>(fc.constant(undefined), value, oneIn - 1);

const TYPE_WEIGHTS = { credit: 9, debit: 5, hold: 7, capture: 7, release: 2, reversal: 6, unfreeze: 3 };
const RARE_TYPES = ['skip', 'limit', 'freeze'];

/** Every type gets every field, so that a type which heeds a field that is not its own is found out. */
const draft = fc.noBias(
  fc.record({
    type: fc.constantFrom(
      ...Object.entries(TYPE_WEIGHTS).flatMap(([type, weight]) => Array<string>(weight).fill(type)),
      ...RARE_TYPES,
    ),
    amountMinor: mostly(
      fc.nat(10).map((tens) => String(10 * tens)),
      fc.constant(LARGEST),
      60,
    ),
    currency: mostly(fc.constant('BRL'), fc.constant('USD'), 30),
    force: sometimes(fc.boolean(), 5),
    final: sometimes(fc.constantFrom(false, false, true), 2),
    eventId: fc.option(
      fc.nat(400).map((n) => `e${n}`),
      { freq: 3 },
    ),
    expectedBalanceMinor: sometimes(fc.constantFrom('0', '10', '-10', LARGEST, `-${LARGEST}`), 5),
    /** How many events back its hold, or what it reverses, lies. It may also lie ahead. */
    distance: mostly(fc.integer({ min: -1, max: 6 }), fc.nat(200), 6),
    names: fc.constantFrom('sequence', 'sequence', 'eventId', 'eventId', 'both', 'two entries'),
  }),
);
type Draft = typeof draft extends fc.Arbitrary<infer T> ? T : never;

/** Makes an event that refers to the neighbours of `sequence`, among the drafts numbered from `first`. */
function near(sequence: number, { distance, names, ...fields }: Draft, all: Draft[], first: number): any {
  const target = Math.max(1, sequence - distance);
  const eventIdAt = (number: number) => all[number - first]?.eventId ?? 'e0';
  return {
    ...fields,
    holdId: `h${Math.floor(target / EVENTS_PER_HOLD_ID)}`,
    reverses: names === 'eventId' ? undefined : target,
    reversesEventId: names === 'sequence' ? undefined : eventIdAt(target - Number(names === 'two entries')),
  };
}

const drafts = (maxLength: number) => fc.array(draft, { maxLength, size: 'max' });

/** Numbered events from `first` on, with no gap. */
export const history = (accountId: string, first = 1, maxLength = 200) =>
  drafts(maxLength).map((all) =>
    all.map((one, index) => ({
      ...near(first + index, one, all, first),
      accountId,
      sequence: first + index,
    })),
  );

/** Unnumbered events, and rivals for the numbers up to 200. */
export const strays = (accountId: string) =>
  fc
    .array(fc.tuple(draft, fc.integer({ min: 1, max: 200 }), fc.boolean()), { maxLength: 40, size: 'max' })
    .map((all) =>
      all.map(([one, sequence, isNumbered]) => ({
        ...near(sequence, one, [], 1),
        accountId,
        sequence: isNumbered || one.eventId === null ? sequence : 'none',
      })),
    );

export const opening = (accountId: string, sequence: fc.Arbitrary<number>) =>
  fc.record({
    accountId: fc.constant(accountId),
    sequence,
    type: fc.constant('open'),
    amountMinor: mostly(fc.integer({ min: -200, max: 500 }).map(String), fc.constant('-9223372036854775808')),
    currency: mostly(fc.constant('BRL'), fc.constant('USD')),
    eventId: sometimes(
      fc.nat(400).map((n) => `e${n}`),
      2,
    ),
  });

export const shuffled = <T>(items: T[]) => fc.shuffledSubarray(items, { minLength: items.length });

export const withRepeats = <T>(items: T[]) =>
  fc.subarray(items).chain((repeats) => shuffled([...items, ...repeats]));

export const batchSizes = fc.array(
  fc.oneof(fc.integer({ min: 1, max: 4 }), fc.integer({ min: 1, max: 300 })),
  { minLength: 1 },
);
