import { useEffect, useState } from 'preact/hooks';
import { messageOf, request } from './client.js';

const INTERVAL_MS = 2000;

/** After a failure, `data` is the last good answer. */
export interface Polled<Data> {
  readonly data?: Data;
  readonly error?: string;
}

/** Reads a path again and again, one request at a time, while the caller is mounted and the tab is visible. */
export function usePoll<Data>(path: string): Polled<Data> {
  const [state, setState] = useState<Polled<Data> & { path: string }>({ path });

  useEffect(() => {
    let [mounted, busy] = [true, false];
    let data: Data | undefined;
    const read = async (): Promise<void> => {
      if (busy || document.hidden) return;
      busy = true;
      let error: string | undefined;
      try {
        data = await request<Data>(path);
      } catch (failure) {
        error = messageOf(failure);
      }
      busy = false;
      if (mounted) setState({ path, data, error });
    };
    const poll = (): void => void read();
    const timer = setInterval(poll, INTERVAL_MS);
    document.addEventListener('visibilitychange', poll);
    poll();
    return () => {
      mounted = false;
      clearInterval(timer);
      document.removeEventListener('visibilitychange', poll);
    };
  }, [path]);

  return state.path === path ? state : {};
}
