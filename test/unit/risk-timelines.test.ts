import fc from 'fast-check';
import { type KeptTimeline, Timelines } from '../../src/risk/application/timelines.js';
import { evaluate } from '../../src/risk/domain/evaluate.js';
import { parseRiskEvent, type RiskEvent } from '../../src/risk/domain/risk-event.js';
import { type Rule, RuleSet } from '../../src/risk/domain/rule.js';
import { Timeline } from '../../src/risk/domain/timeline.js';

const HOUR_MS = 3_600_000;
const START_MS = 1_700_000_000_000;

/** Every rule always fires, and so shows its figure. */
const rules = new RuleSet(
  'test',
  [
    { kind: 'count', withinMs: HOUR_MS / 2, above: 0 },
    { kind: 'distinct', withinMs: 3 * HOUR_MS, field: 'country', above: 0 },
    { kind: 'sum', withinMs: 12 * HOUR_MS, aboveMinor: new Map([['USD', 0n]]) },
  ].map((window) => ({
    id: window.kind,
    action: 'review',
    when: [],
    window: { where: [], ...window },
  })) as unknown as Rule[],
);

/** The stored events and stamps that all instances share. */
class Stored {
  events: any[] = [];
  stamps = new Map<string, string>();
  reads = 0;
  private transactions = 0;

  async decide(timelines: Timelines, sent: object[], commits = true) {
    const current = String(++this.transactions);
    const added = sent.map((fields) => {
      const record = Buffer.from(
        JSON.stringify({ type: 'payment', currency: 'USD', amountMinor: 1, ...fields }),
      );
      return { record, ...(parseRiskEvent(record, 0) as RiskEvent) };
    });
    const transaction: any = {
      lockUsers: async () => ({ current, previous: this.stamps }),
      pastEvents: (afterMs: Map<string, number>) => {
        this.reads++;
        return [this.events.filter((event) => event.timestampMs > (afterMs.get(event.userId) ?? Infinity))];
      },
    };
    const hits = await timelines.use(transaction, added, async (timelineOf) =>
      added.map((event) => {
        timelineOf(event.userId).add(event);
        return evaluate(rules, timelineOf(event.userId), event);
      }),
    );
    if (commits) {
      this.events.push(...added);
      for (const { userId } of added) this.stamps.set(userId, current);
    }
    return hits;
  }
}

const newInstance = () => new Timelines(rules, new Map<string, KeptTimeline>());

test('what an instance remembers never changes a figure, whoever else writes and whatever rolls back', async () => {
  const event = fc.record({
    userId: fc.constantFrom('a', 'a', 'a', 'b'),
    country: fc.constantFrom('BR', 'NO', 'US'),
    amountMinor: fc.integer({ min: 1, max: 1_000 }),
    quartersLate: fc.oneof({ weight: 8, arbitrary: fc.constant(0) }, fc.integer({ min: -20, max: 60 })),
  });
  const batch = fc.record({
    instance: fc.constantFrom(0, 0, 0, 0, 1),
    commits: fc.constantFrom(true, true, true, true, false),
    quartersLater: fc.nat(6),
    events: fc.array(event, { minLength: 1, maxLength: 4 }),
  });
  const agrees = fc.asyncProperty(fc.array(batch, { minLength: 20, maxLength: 40 }), async (batches) => {
    const [stored, instances] = [new Stored(), [newInstance(), newInstance()]];
    let nowMs = START_MS;
    for (const { instance, commits, quartersLater, events } of batches) {
      nowMs += (quartersLater * HOUR_MS) / 4;
      const sent = events.map((one) => ({ ...one, timestamp: nowMs - (one.quartersLate * HOUR_MS) / 4 }));
      const whole = { a: new Timeline(rules), b: new Timeline(rules) } as Record<string, Timeline>;
      for (const past of stored.events) whole[past.userId]?.add(past);
      const allKnowing: any = {
        use: (_: unknown, __: unknown, work: any) => work((id: string) => whole[id]),
      };
      const expected = await stored.decide(allKnowing, sent, false);

      const hits = await stored.decide(instances[instance] as Timelines, sent, commits);
      expect(JSON.stringify(hits)).toBe(JSON.stringify(expected));
    }
  });
  await fc.assert(agrees, { seed: 20_231_114, numRuns: 100, endOnFailure: true });
});

test("a user's past is read once while one instance has all their events", async () => {
  const [stored, instance] = [new Stored(), newInstance()];
  for (let hour = 0; hour < 30; hour++)
    await stored.decide(instance, [{ userId: 'a', timestamp: START_MS + hour * HOUR_MS }]);
  expect(stored.reads).toBe(1);
});
