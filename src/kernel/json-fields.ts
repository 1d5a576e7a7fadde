import { JsonNode } from './json-node.js';
import { parseJson, survey } from './json-source.js';
import { parseTime, TIME_FORMATS } from './time.js';

export const MAX_RECORD_BYTES = 64 * 1024;
export const MAX_ID_LENGTH = 128;

/** `field` is null when the fault is in the record as a whole. */
export interface Fault {
  readonly field: string | null;
  readonly message: string;
}

export function describeFaults(faults: readonly Fault[]): string {
  return faults.map(({ field, message }) => `${field ?? 'the record'} ${message}`).join('; ');
}

// With the u flag, a surrogate matches only when it is unpaired. PostgreSQL can store neither that nor NUL.
const UNSTORABLE = /[\0\p{Cs}]/u;
const NOT_IN_IDS = /[\p{Cc}\p{Cs}]/u;
const INTEGER = /^-?\d+$/;
/** A member's number such as 10.0 or 1e3, which JSON.parse would pass off as an integer. */
const FRACTION_OR_EXPONENT = /"\s*:\s*-?\d+[.eE]/;

export function isIdentifier(text: string, maxLength = MAX_ID_LENGTH): boolean {
  return text !== '' && fitsLength(text, maxLength) && !NOT_IN_IDS.test(text);
}

function fitsLength(text: string, characters: number): boolean {
  return text.length <= characters || Array.from(text).length <= characters;
}

/**
 * Reads the fields of one JSON object exactly, and collects every fault.
 * Each reader returns null for a field that is absent, null or faulty.
 */
export class JsonFields {
  readonly faults: Fault[] = [];
  private readonly mayHaveFractions: boolean;
  private node: JsonNode | undefined;

  private constructor(
    private readonly json: string,
    readonly values: Readonly<Record<string, unknown>>,
  ) {
    this.mayHaveFractions = FRACTION_OR_EXPONENT.test(json);
  }

  /** The fields of a record, or why it has none. */
  static of(record: Uint8Array | null): JsonFields | string {
    if (record === null) return 'has no value';
    if (record.length === 0) return 'is empty';
    if (record.length > MAX_RECORD_BYTES)
      return `has ${record.length} bytes; the limit is ${MAX_RECORD_BYTES}`;
    const parsed = parseJson(record);
    if (typeof parsed === 'string') return parsed;
    return isObject(parsed.value) ? new JsonFields(parsed.json, parsed.value) : 'is not a JSON object';
  }

  get root(): JsonNode {
    return (this.node ??= JsonNode.of(this.json, this.values));
  }

  reject(field: string, message: string): null {
    this.faults.push({ field, message });
    return null;
  }

  require(field: string, message = 'is required'): void {
    if (this.values[field] == null) this.reject(field, message);
  }

  identifier(field: string): string | null {
    const value = this.values[field];
    if (value == null) return null;
    const text = typeof value === 'string' ? value : this.integerDigits(field, value);
    if (text !== null && isIdentifier(text)) return text;
    return this.reject(
      field,
      `must be an integer or 1 to ${MAX_ID_LENGTH} characters, with no control characters`,
    );
  }

  integer(field: string, min: bigint, max: bigint, expected: string): bigint | null {
    const value = this.values[field];
    if (value == null) return null;
    const exact = this.isExactInteger(value) ? value : this.integerDigits(field, value);
    const integer = exact === null ? null : BigInt(exact);
    return integer !== null && integer >= min && integer <= max
      ? integer
      : this.reject(field, `must be ${expected}`);
  }

  boolean(field: string): boolean | null {
    const value = this.values[field] ?? null;
    return value === null || typeof value === 'boolean' ? value : this.reject(field, 'must be true or false');
  }

  time(field: string): number | null {
    const value = this.values[field];
    if (value == null) return null;
    return parseTime(value) ?? this.reject(field, `must be ${TIME_FORMATS}`);
  }

  text(field: string, maxLength: number): string | null {
    const value = this.values[field];
    if (value == null) return null;
    if (typeof value !== 'string' || !fitsLength(value, maxLength)) {
      return this.reject(field, `must be text of at most ${maxLength} characters`);
    }
    return UNSTORABLE.test(value) ? this.rejectUnstorable(field) : value;
  }

  /** A nested object, as the JSON text that was sent. */
  objectSource(field: string, maxBytes: number, maxDepth: number): string | null {
    const value = this.values[field];
    if (value == null) return null;
    if (!isObject(value)) return this.reject(field, 'must be a JSON object');
    const source = this.source(field);
    if (Buffer.byteLength(source) > maxBytes) return this.reject(field, `must be at most ${maxBytes} bytes`);
    const { depth, strings } = survey(source);
    if (depth > maxDepth) return this.reject(field, `must nest at most ${maxDepth} levels`);
    return strings.some((text) => UNSTORABLE.test(text)) ? this.rejectUnstorable(field) : source;
  }

  private rejectUnstorable(field: string): null {
    return this.reject(field, 'must not contain NUL or half of a surrogate pair');
  }

  private isExactInteger(value: unknown): value is number {
    return Number.isSafeInteger(value) && !this.mayHaveFractions;
  }

  private integerDigits(field: string, value: unknown): string | null {
    let text = value;
    if (typeof value === 'number')
      text = this.isExactInteger(value) ? String(value) : this.root.at([field])?.text;
    return typeof text === 'string' && INTEGER.test(text) ? text : null;
  }

  private source(field: string): string {
    return (this.root.at([field]) as JsonNode).source;
  }
}

function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}
