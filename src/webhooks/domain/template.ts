import type { JsonNode } from '../../kernel/json-node.js';

/** A JSON Pointer. With a `*` it has a `list`, and `path` goes on from each item of that. */
export interface Pointer {
  readonly written: string;
  readonly list: readonly string[] | null;
  readonly path: readonly string[];
}

export interface HeaderName {
  readonly written: string;
  readonly header: string;
}

/** Of a placeholder's references, the first that has a value counts. */
type Placeholder = readonly (Pointer | HeaderName)[];

/** What a template is filled from. */
export interface Scope {
  readonly root: JsonNode | undefined;
  readonly headers: Readonly<Record<string, string>>;
  readonly item?: JsonNode;
}

export class MissingValue {
  constructor(readonly written: string) {}
}

/** Null for text that is no pointer. */
export function parsePointer(written: string): Pointer | null {
  if (!written.startsWith('/') || /~(?![01])/.test(written)) return null;
  const parts = written.split('/').slice(1);
  const star = parts.indexOf('*');
  if (star !== parts.lastIndexOf('*')) return null;
  const names = parts.map((part) => part.replaceAll('~1', '/').replaceAll('~0', '~'));
  return { written, list: star < 0 ? null : names.slice(0, star), path: names.slice(star + 1) };
}

export function nodeAt({ list, path }: Pointer, { root, item }: Scope): JsonNode | undefined {
  return (list ? item : root)?.at(path);
}

/** Empty text counts as none: it would turn "acme:{/customer}" into an account of its own. */
export function textAt(reference: Pointer | HeaderName, scope: Scope): string | null {
  return ('header' in reference ? scope.headers[reference.header] : nodeAt(reference, scope)?.text) || null;
}

/** Text with placeholders, such as "payment:{/data/id}". */
export class Template {
  private constructor(private readonly parts: readonly (string | Placeholder)[]) {}

  /** The template, or what is wrong with it. */
  static parse(text: string): Template | string {
    const parts: (string | Placeholder)[] = [];
    for (const [index, part] of text.split(/\{([^{}]*)\}/).entries()) {
      if (index % 2 === 0) {
        if (/[{}]/.test(part)) return 'has a brace with no partner';
        if (part !== '') parts.push(part);
        continue;
      }
      const references = part.split('|').map((written) => parseReference(written.trim()));
      if (references.includes(null))
        return `has {${part}}, which is neither a JSON Pointer with at most one * nor header:NAME`;
      parts.push(references as Placeholder);
    }
    return new Template(parts);
  }

  get pointers(): Pointer[] {
    return this.references.filter((reference) => 'path' in reference);
  }

  get headers(): string[] {
    return this.references.flatMap((reference) => ('header' in reference ? reference.header : []));
  }

  /** Its text, if it has no placeholder. */
  get constant(): string | null {
    return this.parts.every((part) => typeof part === 'string') ? this.parts.join('') : null;
  }

  fill(scope: Scope): string | MissingValue {
    let filled = '';
    for (const part of this.parts) {
      const text = typeof part === 'string' ? part : firstText(part, scope);
      if (text instanceof MissingValue) return text;
      filled += text;
    }
    return filled;
  }

  /** Once for each item if a pointer has a `*`, else once. */
  fillEach(scope: Scope): (string | MissingValue)[] {
    const list = this.pointers.find(({ list }) => list)?.list;
    if (!list) return [this.fill(scope)];
    return (scope.root?.at(list)?.items ?? []).map((item) => this.fill({ ...scope, item }));
  }

  private get references(): Placeholder {
    return this.parts.flatMap((part) => (typeof part === 'string' ? [] : part));
  }
}

function parseReference(written: string): Pointer | HeaderName | null {
  const header = /^header:([\w-]+)$/i.exec(written)?.[1]?.toLowerCase();
  return header === undefined ? parsePointer(written) : { written, header };
}

function firstText(placeholder: Placeholder, scope: Scope): string | MissingValue {
  for (const reference of placeholder) {
    const text = textAt(reference, scope);
    if (text !== null) return text;
  }
  return new MissingValue(placeholder.map(({ written }) => written).join(' or '));
}
