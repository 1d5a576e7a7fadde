import { session } from './session.js';

const TIMEOUT_MS = 20_000;

export type Query = Readonly<Record<string, string | number | null | undefined>>;

export function withQuery(path: string, query: Query): string {
  const given = Object.entries(query).filter(([, value]) => value != null && value !== '');
  const search = new URLSearchParams(given.map(([name, value]) => [name, String(value)])).toString();
  return search ? `${path}?${search}` : path;
}

export const accountPath = (accountId: string): string => `accounts/${encodeURIComponent(accountId)}`;

export const messageOf = (error: unknown): string => (error as Error).message;

/** `path` follows `v1/`. A body makes it a POST. Every failure has a message for people. */
export async function request<Answer>(
  path: string,
  { body, secret = session.read()?.secret }: { body?: object; secret?: string } = {},
): Promise<Answer> {
  // A browser resolves these as it would folders, and so asks another route.
  if (/^[^?]*\/\.\.?\//.test(path))
    throw new Error('A browser cannot ask for the id "." or "..". Use the command line or the REST API.');
  // Relative, so that the console also works under a proxy's prefix.
  const response = await fetch(`v1/${path}`, {
    method: body ? 'POST' : 'GET',
    headers: { authorization: `Bearer ${secret ?? ''}`, ...(body && { 'content-type': 'application/json' }) },
    body: JSON.stringify(body),
    cache: 'no-store',
    signal: AbortSignal.timeout(TIMEOUT_MS),
  }).catch(() => {
    throw new Error('The service does not answer.');
  });
  if (response.status === 401) {
    if (secret === session.read()?.secret) session.end();
    throw new Error('The service does not know this key.');
  }
  const isJson = response.headers.get('content-type')?.includes('json');
  const answer: unknown = isJson ? await response.json() : undefined;
  if (response.ok) return answer as Answer;
  throw new Error(
    (answer as { detail?: string } | undefined)?.detail ?? `The service answered ${response.status}.`,
  );
}
