import { largeCount } from '../../src/platform/large-count.js';

test('a small count is always exact, and a large one at most a minute old', async () => {
  jest.useFakeTimers();
  let rows = 5;
  const read = largeCount(async () => ({ count: rows }));
  const after = async (ms: number, count: number) => {
    rows = count;
    await jest.advanceTimersByTimeAsync(ms);
    const result = await read();
    await jest.advanceTimersByTimeAsync(0);
    return result.count;
  };

  expect([await after(0, 5), await after(0, 6), await after(0, 5_000)]).toEqual([5, 6, 5_000]);
  expect([await after(1_000, 6_000), await after(10_000, 7_000), await after(0, 8_000)]).toEqual([
    5_000, 5_000, 7_000,
  ]);
  expect([await after(61_000, 3), await after(0, 2)]).toEqual([3, 2]);
  jest.useRealTimers();
});
