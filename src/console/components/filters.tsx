import type { JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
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
}: {
  route: Route;
  fields: Field[];
  verb?: string;
}): JSX.Element {
  const apply = (form: HTMLFormElement): void => {
    location.hash = linkTo(route.view, Object.fromEntries(new FormData(form)) as Record<string, string>);
  };
  return (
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
            <TextField name={name} applied={route.query[name] ?? ''} />
          )}
        </div>
      ))}
      {fields.some(({ choices }) => !choices) && <button>{verb}</button>}
    </form>
  );
}

/** Has its own state, so that a poll does not undo what is being typed. */
function TextField({ name, applied }: { name: string; applied: string }): JSX.Element {
  const [text, setText] = useState(applied);
  useEffect(() => setText(applied), [applied]);
  return (
    <input
      id={name}
      name={name}
      type="search"
      spellcheck={false}
      value={text}
      onInput={(event) => setText(event.currentTarget.value)}
    />
  );
}
