import { readFileSync } from 'node:fs';
import { type Document, isAlias, isMap, isScalar, isSeq, LineCounter, type Node, parseDocument } from 'yaml';
import { messageOf, UserError } from '../../kernel/user-error.js';

interface File {
  readonly path: string;
  readonly document: Document;
  readonly lines: LineCounter;
}

/** A value of a YAML file. Each reader throws, with the file and the line, if the value is of another kind. */
export class YamlValue {
  private readonly node: unknown;

  private constructor(
    private readonly file: File,
    node: unknown,
    readonly name: string,
    private readonly offset: number,
  ) {
    this.node = isAlias(node) ? node.resolve(file.document) : node;
  }

  static read(path: string): YamlValue {
    const lines = new LineCounter();
    // In the failsafe schema every value is text, so no number is rounded and the country NO is not false.
    const document = parseDocument(readText(path), {
      schema: 'failsafe',
      lineCounter: lines,
      prettyErrors: false,
    });
    const file = { path, document, lines };
    const [error] = document.errors;
    if (error) new YamlValue(file, null, 'the file', error.pos[0]).reject(`is not YAML: ${error.message}`);
    return new YamlValue(file, document.contents, 'the file', 0);
  }

  get isMapping(): boolean {
    return isMap(this.node);
  }

  reject(message: string): never {
    const { path, lines } = this.file;
    throw new UserError(`${path}, line ${lines.linePos(this.offset).line}: ${this.name} ${message}`);
  }

  text(): string {
    if (isScalar(this.node) && this.node.value !== '') return String(this.node.value);
    return this.reject(
      this.isMapping ? 'must be text; put quotes around a value that starts with {' : 'must be text',
    );
  }

  /** One text, or a list of them. */
  texts(): string[] {
    return isSeq(this.node) ? this.items().map((item) => item.text()) : [this.text()];
  }

  matching(pattern: RegExp, expected: string): string {
    return pattern.test(this.text()) ? this.text() : this.reject(`must be ${expected}`);
  }

  choice<Choice extends string>(choices: readonly Choice[]): Choice {
    return (
      choices.find((choice) => choice === this.text()) ?? this.reject(`must be one of ${choices.join(', ')}`)
    );
  }

  items(): YamlValue[] {
    if (!isSeq<Node>(this.node)) return this.reject('must be a list');
    return this.node.items.map(
      (item, index) =>
        new YamlValue(this.file, item, `item ${index + 1} of ${this.name}`, item.range?.[0] ?? 0),
    );
  }

  /** A mapping's values, each named by its key. */
  members(): YamlValue[] {
    if (!isMap<Node | null>(this.node)) return this.reject('must be a mapping');
    return this.node.items.map(({ key, value }) => {
      const offset = key?.range?.[0] ?? this.offset;
      return new YamlValue(this.file, value, new YamlValue(this.file, key, 'a key', offset).text(), offset);
    });
  }

  /** A mapping with these keys and no others: an ignored misspelling would change what the file means. */
  fields<Required extends string, Optional extends string = never>(
    required: readonly Required[],
    optional: readonly Optional[] = [],
  ): Record<Required, YamlValue> & Partial<Record<Optional, YamlValue>> {
    const known: readonly string[] = [...required, ...optional];
    const members = this.members();
    members.find(({ name }) => !known.includes(name))?.reject(`is not one of ${known.join(', ')}`);
    const missing = required.find((field) => !members.some(({ name }) => name === field));
    if (missing) this.reject(`needs ${missing}`);
    return Object.fromEntries(members.map((member) => [member.name, member])) as never;
  }
}

function readText(path: string): string {
  try {
    return readFileSync(path, 'utf8');
  } catch (error) {
    throw new UserError(`Cannot read ${path}: ${messageOf(error)}`);
  }
}
