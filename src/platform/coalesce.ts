import DataLoader from 'dataloader';

const MAX_KEYS_PER_QUERY = 2_000;

/**
 * Answers the calls of one turn of the event loop with one query. Nothing is cached, and a call
 * never joins a query that has already started, so no answer is older than its question.
 */
export function coalesce<Key extends string | number | object, Value>(
  loadAll: (keys: readonly Key[]) => Promise<Value[]>,
): (key: Key) => Promise<Value> {
  const loader = new DataLoader(loadAll, {
    cache: false,
    maxBatchSize: MAX_KEYS_PER_QUERY,
    batchScheduleFn: (dispatch) => setImmediate(dispatch),
  });
  return (key) => loader.load(key);
}
