import type { ComponentChildren, JSX } from 'preact';
import type { Polled } from '../api/use-poll.js';

export function Empty({ children }: { children: ComponentChildren }): JSX.Element {
  return <p class="card empty">{children}</p>;
}

export function Failure({ children }: { children: ComponentChildren }): JSX.Element {
  return (
    <p class="notice bad" role="alert">
      {children}
    </p>
  );
}

interface LoadedProps<Data> {
  polled: Polled<Data>;
  children: (data: Data) => ComponentChildren;
}

export function Loaded<Data>({ polled: { data, error }, children }: LoadedProps<Data>): JSX.Element {
  return (
    <>
      {error && (
        <Failure>
          {error} {data !== undefined && 'What is shown may be out of date.'}
        </Failure>
      )}
      {data !== undefined
        ? children(data)
        : !error && (
            <p class="card empty" role="status">
              Loading…
            </p>
          )}
    </>
  );
}
