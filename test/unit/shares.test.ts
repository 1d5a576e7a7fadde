import { sharesInTimeOrder } from '../../src/platform/kafka/consumer/shares.js';

const batches = (...times: number[]) => times.map((latestMs) => ({ count: 10_000, latestMs }));

test('a queue that is ahead in time gives less, and the total is kept', () => {
  const shares = sharesInTimeOrder([batches(1, 2, 3, 9), batches(2, 8), batches(7)], 45_000);

  expect(shares).toEqual([30_000, 10_000, 5_000]);
});

test('a queue whose times are far ahead still gets a share', () => {
  expect(sharesInTimeOrder([batches(1e18), batches(1, 2, 3)], 20_000)).toEqual([500, 20_000]);
});
