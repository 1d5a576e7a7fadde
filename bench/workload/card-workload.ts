import { Random } from './random.js';
import { FIRST_EVENT_MS, type WorkloadShape } from './workload.js';

interface Fields {
  readonly type: 'credit' | 'hold' | 'capture' | 'release' | 'reversal';
  readonly amountMinor?: number;
  readonly currency?: string;
  readonly holdId?: string;
  readonly final?: false;
  readonly reverses?: number;
  readonly reversesEventId?: string;
}

export interface CardEvent extends Fields {
  readonly accountId: string;
  readonly sequence: number;
  readonly eventId: string;
  readonly occurredAt: string;
  readonly reference: string;
}

interface Card {
  sequence: number;
  availableMinor: number;
  readonly holds: { readonly holdId: string; leftMinor: number }[];
  lastCapture?: CardEvent;
}

const TOP_UP_MINOR = 100_000;
const LARGEST_PURCHASE_MINOR = 20_000;
const REVERSAL_SHARE = 0.06;
const RELEASE_SHARE = 0.1;
const SPLIT_SHARE = 0.1;
const MAX_OPEN_HOLDS = 4;

/**
 * Purchases on cards picked at random: about 41% holds, 41% captures, 4% releases, 6% reversals and 8% credits.
 * A hold ends some events later, so the ledger must usually find it, or a reversal's target, in the database.
 */
export function* cardEvents({ seed, accounts }: WorkloadShape, count: number): Generator<CardEvent> {
  const random = new Random(seed);
  const cards = Array.from({ length: accounts }, (): Card => ({ sequence: 0, availableMinor: 0, holds: [] }));
  for (let made = 1; made <= count; made++) {
    const account = random.below(accounts);
    const card = cards[account]!;
    const event = {
      accountId: `card-${String(account).padStart(7, '0')}`,
      sequence: ++card.sequence,
      ...nextStep(card, random),
      eventId: random.uuid(),
      occurredAt: new Date(FIRST_EVENT_MS + made).toISOString(),
      reference: `Purchase ${made}`,
    };
    if (event.type === 'capture') card.lastCapture = event;
    yield event;
  }
}

function nextStep(card: Card, random: Random): Fields {
  const { lastCapture } = card;
  if (lastCapture && random.fraction() < REVERSAL_SHARE) {
    card.lastCapture = undefined;
    card.availableMinor += lastCapture.amountMinor!;
    const { sequence, eventId } = lastCapture;
    return { type: 'reversal', ...(random.below(2) ? { reverses: sequence } : { reversesEventId: eventId }) };
  }
  return random.below(MAX_OPEN_HOLDS) < card.holds.length ? settle(card, random) : purchase(card, random);
}

function purchase(card: Card, random: Random): Fields {
  const amountMinor = 1 + random.below(LARGEST_PURCHASE_MINOR);
  if (amountMinor > card.availableMinor) {
    card.availableMinor += TOP_UP_MINOR;
    return { type: 'credit', amountMinor: TOP_UP_MINOR, currency: 'BRL' };
  }
  const holdId = random.uuid();
  card.availableMinor -= amountMinor;
  card.holds.push({ holdId, leftMinor: amountMinor });
  return { type: 'hold', amountMinor, currency: 'BRL', holdId };
}

function settle(card: Card, random: Random): Fields {
  const { holdId, leftMinor } = card.holds.shift()!;
  if (random.fraction() < RELEASE_SHARE) {
    card.availableMinor += leftMinor;
    return { type: 'release', holdId };
  }
  const capture = { type: 'capture', amountMinor: leftMinor, currency: 'BRL', holdId } as const;
  if (random.fraction() >= SPLIT_SHARE) return capture;
  const amountMinor = random.below(leftMinor);
  card.holds.push({ holdId, leftMinor: leftMinor - amountMinor });
  return { ...capture, amountMinor, final: false };
}
