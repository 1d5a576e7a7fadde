import type { JSX } from 'preact';
import type { Tone } from './cells.js';

interface FigureProps {
  label: string;
  value: string;
  note?: string;
  href?: string;
  tone?: Tone | false;
}

export function Figure({ label, value, note, href, tone }: FigureProps): JSX.Element {
  const parts = (
    <>
      <span class="quiet">{label}</span> <strong>{value}</strong> <span class="note">{note}</span>
    </>
  );
  const classes = `card figure ${tone || ''}`;
  return href ? (
    <a class={classes} href={href}>
      {parts}
    </a>
  ) : (
    <div class={classes} role="group" aria-label={label}>
      {parts}
    </div>
  );
}
