import { childSources, memberSources, parseJson } from './json-source.js';

const ARRAY_INDEX = /^(0|[1-9]\d*)$/;

/** A value inside a JSON text, whose numbers are read as they were written. */
export class JsonNode {
  private ownSource: string | undefined;
  private sources: Map<string, string> | undefined;
  /** Kept so that a number which is read for each item of a list costs one scan of its parent. */
  private children: Map<string, JsonNode> | undefined;

  private constructor(
    readonly value: unknown,
    private readonly findSource: () => string,
  ) {}

  /** The root, or why the bytes have none. */
  static parse(bytes: Uint8Array): JsonNode | string {
    const parsed = parseJson(bytes);
    return typeof parsed === 'string' ? parsed : JsonNode.of(parsed.json, parsed.value);
  }

  /** `value` is what JSON.parse made of `json`. */
  static of(json: string, value: unknown): JsonNode {
    return new JsonNode(value, () => json);
  }

  get source(): string {
    return (this.ownSource ??= this.findSource());
  }

  /** A string, a number or a boolean as text. Null for anything else. */
  get text(): string | null {
    const { value } = this;
    // A copy, since a slice would keep the whole text alive for as long as a cache holds the number.
    if (typeof value === 'number') return JSON.parse(`"${this.source}"`) as string;
    return typeof value === 'string' || typeof value === 'boolean' ? String(value) : null;
  }

  /** Null unless this is an array. */
  get items(): JsonNode[] | null {
    return Array.isArray(this.value)
      ? this.value.map((_, index) => this.child(`${index}`) as JsonNode)
      : null;
  }

  at(path: readonly string[]): JsonNode | undefined {
    return path.reduce<JsonNode | undefined>((node, name) => node?.child(name), this);
  }

  private child(name: string): JsonNode | undefined {
    const { value } = this;
    if (typeof value !== 'object' || value === null || !Object.hasOwn(value, name)) return undefined;
    if (Array.isArray(value) && !ARRAY_INDEX.test(name)) return undefined;
    const member = (value as Record<string, unknown>)[name];
    const node = this.children?.get(name) ?? new JsonNode(member, () => this.sourceOf(name));
    if (typeof member === 'object') (this.children ??= new Map()).set(name, node);
    return node;
  }

  private sourceOf(name: string): string {
    this.sources ??= Array.isArray(this.value)
      ? new Map(childSources(this.source).map((source, index) => [`${index}`, source]))
      : memberSources(this.source);
    return this.sources.get(name) as string;
  }
}
