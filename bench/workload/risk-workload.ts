import { Random } from './random.js';

const START_MS = Date.UTC(2026, 0, 1);
/** All events fall within one day, and so within the longest window of the shipped rules. */
const SPAN_MS = 80_000_000;
const [MINUTE_MS, HOUR_MS] = [60_000, 3_600_000];
const COUNTRIES = ['BR', 'US', 'DE', 'NG', 'IN'];

export interface RiskShape {
  readonly seed: number;
  readonly events: number;
  readonly users: number;
  /** One user in this many never logs in. */
  readonly strangersOneIn?: number;
}

export interface BenchRiskEvent {
  readonly userId: string;
  readonly type: string;
  readonly timestamp: number;
  readonly eventId: string;
  readonly country: string;
  readonly amountMinor?: number;
  readonly currency?: string;
}

/** In order of time, with no two at one time. The first events bring in each user. */
export function* riskEvents({
  seed,
  events,
  users,
  strangersOneIn = Infinity,
}: RiskShape): Generator<BenchRiskEvent> {
  const random = new Random(seed);
  const stepMs = Math.floor(SPAN_MS / events);
  for (let n = 0; n < events; n++) {
    const user = n < users ? n : random.below(users);
    const roll = n < users ? 0 : random.below(100);
    const logsIn = roll < 25 && (user + 1) % strangersOneIn !== 0;
    const type = logsIn ? 'login' : roll < 85 ? 'payment' : roll < 99 ? 'withdrawal' : 'password_change';
    yield {
      userId: `user_${user}`,
      type,
      timestamp: START_MS + n * stepMs,
      eventId: random.uuid(),
      country: COUNTRIES[random.below(10) === 0 ? random.below(5) : user % 5]!,
      ...(movesMoney(type) && { amountMinor: 1 + random.below(150_000), currency: 'USD' }),
    };
  }
}

const movesMoney = (type: string): boolean => type === 'payment' || type === 'withdrawal';

/** The shipped rules once more, for these events alone: the verdict of each, by its time. */
export function expectedVerdicts(events: Iterable<BenchRiskEvent>): Map<number, string> {
  const newUser = () => ({
    loggedIn: false,
    outMinor: 0,
    recent: [] as number[],
    countries: {} as Record<string, number>,
    changedMs: 0,
  });
  const users = new Map<string, ReturnType<typeof newUser>>();
  const verdicts = new Map<number, string>();
  for (const { userId, type, timestamp, country, amountMinor = 0 } of events) {
    const user = users.get(userId) ?? users.set(userId, newUser()).get(userId)!;
    user.loggedIn ||= type === 'login';
    user.countries[country] = timestamp;
    user.outMinor += amountMinor;
    if (type === 'password_change') user.changedMs = timestamp;
    if (movesMoney(type))
      user.recent = [...user.recent.filter((ms) => ms > timestamp - MINUTE_MS), timestamp];
    const isOdd =
      Object.values(user.countries).filter((ms) => ms > timestamp - HOUR_MS).length > 2 ||
      (movesMoney(type) && (user.recent.length > 20 || user.outMinor > 1_000_000)) ||
      (type === 'withdrawal' && user.changedMs > timestamp - HOUR_MS);
    verdicts.set(timestamp, movesMoney(type) && !user.loggedIn ? 'block' : isOdd ? 'review' : 'allow');
  }
  return verdicts;
}
