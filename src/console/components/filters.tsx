import type { ComponentChildren, JSX } from 'preact';
import { useLayoutEffect, useState } from 'preact/hooks';
import { words } from '../format.js';
import { linkTo, type Route } from '../route.js';

export const STREAMS = ['accounts', 'webhooks', 'risk'];

interface Field {
  readonly name: string;
  readonly label: string;
  /** Without these it is a text field. The first is the default, and '' means any. */
  readonly choices?: readonly string[];
}

/** Filters live in the address, so that a view can be reloaded and shared. */
export function Filters({
  route,
  fields,
  verb = 'Filter',
  children,
}: {
  route: Route;
  fields: Field[];
  verb?: string;
  /** Buttons that act on the filter. Withheld while a field shows text that is not applied. */
  children?: ComponentChildren;
}): JSX.Element {
  const [typed, setTyped] = useState<Route['query']>({});
  useLayoutEffect(() => setTyped({}), [linkTo(route.view, route.query)]);
  const isApplied = Object.entries(typed).every(([name, text]) => text === (route.query[name] ?? ''));
  const apply = (form: HTMLFormElement): void => {
    location.hash = linkTo(route.view, Object.fromEntries(new FormData(form)) as Record<string, string>);
  };
  return (
    <div class="toolbar">
      <form
        class="filters"
        role="search"
        onSubmit={(event) => {
          event.preventDefault();
          apply(event.currentTarget);
        }}
      >
        {fields.map(({ name, label, choices }) => (
          <div key={name}>
            <label for={name}>{label}</label>
            {choices ? (
              <select
                id={name}
                name={name}
                value={route.query[name] ?? choices[0]}
                onChange={(event) => event.currentTarget.form?.requestSubmit()}
              >
                {choices.map((choice) => (
                  <option key={choice} value={choice}>
                    {words(choice) || 'any'}
                  </option>
                ))}
              </select>
            ) : (
              <input
                id={name}
                name={name}
                type="search"
                spellcheck={false}
                value={typed[name] ?? route.query[name] ?? ''}
                onInput={(event) => setTyped({ ...typed, [name]: event.currentTarget.value })}
              />
            )}
          </div>
        ))}
        {fields.some(({ choices }) => !choices) && <button>{verb}</button>}
      </form>
      {children && isApplied && <div class="buttons">{children}</div>}
    </div>
  );
}
