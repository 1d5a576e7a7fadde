import fc from 'fast-check';
import { Series, Sum } from '../../src/risk/domain/series.js';

test('a sum is that of a scan, whatever is inserted, asked or forgotten, and in whatever order', () => {
  const step = fc.record({
    ms: fc.nat(100),
    withinMs: fc.constantFrom(3, 15, 40),
    amount: fc.bigInt(0n, 2n ** 63n),
    forgets: fc.nat(99).map((draw) => draw === 50),
  });
  const agrees = fc.property(fc.array(step, { minLength: 100, maxLength: 300 }), (steps) => {
    const series = new Series<bigint>();
    let kept: typeof steps = [];
    return steps.every((next) => {
      const { ms, withinMs, amount, forgets } = next;
      if (forgets) {
        series.forgetThrough(ms);
        kept = kept.filter((other) => other.ms > ms);
      }
      series.insert(ms, amount);
      kept.push(next);
      const inside = kept.filter((other) => other.ms > ms - withinMs && other.ms <= ms);
      const expected = inside.reduce((total, other) => total + other.amount, 0n);
      return series.tallied(ms - withinMs, ms, Sum).totalMinor === expected;
    });
  });
  fc.assert(agrees, { seed: 20_231_114, numRuns: 100 });
});

test.each([
  ['in order', (n: number) => n],
  ['a little out of order', (n: number) => n - (n % 3) * 2],
  ['from two clocks, one far ahead', (n: number) => n + (n % 2) * 1e9],
  ['with strays ever further ahead', (n: number) => (n % 10 ? n : n * 1e9)],
])('events %s cost a few steps each', (_, timeOf) => {
  const events = 4_000;
  let steps = 0;
  class Counting {
    add = () => void steps++;
    remove = () => void steps++;
  }
  const series = new Series<null>();
  for (let n = 0; n < events; n++) {
    series.insert(timeOf(n), null);
    series.tallied(timeOf(n) - 2_000, timeOf(n), Counting);
  }
  expect(steps / events).toBeLessThan(10);
});
