import type { Page } from '../../platform/http/paging.js';
import { ApiClient, ApiError, clientEnvironment } from '../api-client.js';

export type Query = Readonly<Record<string, string | number | undefined>>;

const PAGE_SIZE = 1000;

export function connect(): ApiClient {
  return ApiClient.from(clientEnvironment());
}

export function accountPath(accountId: string): string {
  return `/v1/accounts/${encodeURIComponent(accountId)}`;
}

export function withQuery(path: string, query: Query): string {
  const pairs = Object.entries(query).flatMap(([name, value]) =>
    value === undefined ? [] : `${name}=${encodeURIComponent(value)}`,
  );
  return pairs.length > 0 ? `${path}?${pairs.join('&')}` : path;
}

/** Another service at LEDGER_URL may answer with JSON too. */
export function having<Body extends object>(field: keyof Body & string, body: Body | null): Body {
  if (body?.[field] === undefined) throw new ApiError(`The answer has no ${field}. Check LEDGER_URL.`);
  return body;
}

export function listed<Item>(path: string, query: Query = {}): AsyncGenerator<Item[]> {
  const client = connect();
  return pages((after) => client.get(withQuery(path, { ...query, limit: PAGE_SIZE, after })));
}

export async function* pages<Item>(
  pageAfter: (after: string | undefined) => Promise<Page<Item>>,
): AsyncGenerator<Item[]> {
  let after: string | undefined;
  do {
    const { items, next } = having('items', await pageAfter(after));
    yield items;
    after = next ?? undefined;
  } while (after !== undefined);
}
