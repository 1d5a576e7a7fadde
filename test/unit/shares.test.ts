import { sharesInTimeOrder } from '../../src/platform/kafka/shares.js';

const batches = (...times: number[]) => times.map((latestMs) => ({ count: 10, latestMs }));

test('a queue that is ahead in time gives less, and the total is kept', () => {
  expect(sharesInTimeOrder([batches(1, 2, 3, 9), batches(2, 8), batches(7)], 45)).toEqual([30, 10, 5]);
});

test('a batch with no records still gets a share, so that it is passed', () => {
  expect(sharesInTimeOrder([[{ count: 0, latestMs: 1 }], batches(2)], 100)).toEqual([1, 10]);
});
