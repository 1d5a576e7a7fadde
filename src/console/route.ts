import { useEffect, useState } from 'preact/hooks';
import { type Query, withQuery } from './api/client.js';

/** `#/view?name=value`. Ids go in the query, where any character survives. */
export interface Route {
  readonly view: string;
  readonly query: Readonly<Record<string, string | undefined>>;
}

export const linkTo = (view: string, query: Query = {}): string => withQuery(`#/${view}`, query);

export function useRoute(): Route {
  const [hash, setHash] = useState(location.hash);
  useEffect(() => {
    const follow = (): void => setHash(location.hash);
    addEventListener('hashchange', follow);
    follow();
    return () => removeEventListener('hashchange', follow);
  }, []);
  const [, view, search] = /^#\/([^?]*)(.*)$/.exec(hash) ?? [];
  return { view: view || 'overview', query: Object.fromEntries(new URLSearchParams(search)) };
}
