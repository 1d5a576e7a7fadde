import type { ComponentChildren, JSX } from 'preact';
import { decodeBase64, words } from '../format.js';
import { linkTo } from '../route.js';

export type Tone = 'good' | 'warn' | 'bad';

const TONES: Partial<Record<string, Tone>> = {
  posted: 'good',
  applied: 'good',
  mapped: 'good',
  allow: 'good',
  declined: 'warn',
  pending: 'warn',
  review: 'warn',
  conflict: 'warn',
  already_open: 'warn',
  frozen: 'warn',
  invalid: 'bad',
  refused: 'bad',
  failed: 'bad',
  block: 'bad',
};

export function Badge({ code, tone = TONES[code] }: { code: string; tone?: Tone }): JSX.Element {
  return <span class={`badge ${tone ?? ''}`}>{words(code)}</span>;
}

export function AccountLink({ id }: { id: string }): JSX.Element {
  return (
    <a class="id" href={linkTo('accounts', { id })}>
      <bdi>{id}</bdi>
    </a>
  );
}

export function UserLink({ id }: { id: string }): JSX.Element {
  return (
    <a class="id" href={linkTo('risk', { userId: id })}>
      <bdi>{id}</bdi>
    </a>
  );
}

export function Time({ at }: { at: string }): JSX.Element {
  return (
    <time dateTime={at} title={at}>
      {at.replace('T', ' ').replace(/\.\d+Z$/, '')}
    </time>
  );
}

/** A second, quieter line in a cell. */
export function Note({ children }: { children: ComponentChildren }): JSX.Element | null {
  return children ? <div class="note">{children}</div> : null;
}

/** Shown as it was sent: parsing it to indent it would round its numbers. */
export function Payload({
  label,
  base64,
  note,
}: {
  label: string;
  base64: string;
  note?: string;
}): JSX.Element {
  return (
    <details>
      <summary>{label}</summary>
      <pre>{decodeBase64(base64)}</pre>
      <Note>{note}</Note>
    </details>
  );
}
