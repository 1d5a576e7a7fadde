export interface Session {
  readonly secret: string;
  readonly name: string;
  readonly role: string;
}

const ITEM = 'convoy-ledger.session';
const watchers = new Set<(current: Session | null) => void>();

/** Kept in sessionStorage, so the key goes when the tab closes. */
export const session = {
  read: (): Session | null => JSON.parse(sessionStorage.getItem(ITEM) ?? 'null') as Session | null,

  begin: (current: Session): void => {
    sessionStorage.setItem(ITEM, JSON.stringify(current));
    for (const watcher of watchers) watcher(current);
  },

  end: (): void => {
    sessionStorage.removeItem(ITEM);
    for (const watcher of watchers) watcher(null);
  },

  watch: (watcher: (current: Session | null) => void): (() => void) => {
    watchers.add(watcher);
    return () => watchers.delete(watcher);
  },
};
