import { isIdentifier } from '../../kernel/json-fields.js';
import { parseJson } from '../../kernel/json-source.js';
import { isStorableTime } from '../../kernel/time.js';

export const SOURCE_NAME = /^[a-z\d][\w-]{0,63}$/i;
export const MAX_KEY_LENGTH = 256;
const LINE_END = 0x0a;

export const STATUSES = ['stored', 'mapped', 'failed', 'conflict'] as const;
export type Status = (typeof STATUSES)[number];

/** A request whose signature was right. */
export interface Delivery {
  readonly source: string;
  readonly key: string;
  readonly receivedAtMs: number;
  /** Only those that the source's templates name. */
  readonly headers: Readonly<Record<string, string>>;
  /** The name of the API key that asked for it to be mapped again. */
  readonly replayedBy?: string;
  readonly body: Uint8Array;
}

/** Whether the text can be a key or a correlation id. */
export function isKey(text: string): boolean {
  // Counting characters reads the whole text, and a body can repeat a long one for each item of a list.
  return text.length <= 2 * MAX_KEY_LENGTH && isIdentifier(text, MAX_KEY_LENGTH);
}

/** The record on the deliveries topic: a line of JSON, and then the body as it came. */
export function encodeDelivery({ body, ...heading }: Delivery): Buffer {
  return Buffer.concat([Buffer.from(`${JSON.stringify(heading)}\n`), body]);
}

/** Null for a record that no receiver wrote. */
export function decodeDelivery(record: Uint8Array | null): Delivery | null {
  const end = record?.indexOf(LINE_END) ?? -1;
  const parsed = record && end > 0 ? parseJson(record.subarray(0, end)) : null;
  if (!record || !parsed || typeof parsed === 'string') return null;
  const { source, key, receivedAtMs, headers, replayedBy } = Object(parsed.value) as Record<string, unknown>;
  const isSound =
    typeof source === 'string' &&
    SOURCE_NAME.test(source) &&
    typeof key === 'string' &&
    isKey(key) &&
    Number.isInteger(receivedAtMs) &&
    isStorableTime(receivedAtMs as number) &&
    headers instanceof Object &&
    Object.values(headers).every((value) => typeof value === 'string') &&
    (replayedBy === undefined || (typeof replayedBy === 'string' && isIdentifier(replayedBy)));
  const body = record.subarray(end + 1);
  return isSound ? ({ source, key, receivedAtMs, headers, replayedBy, body } as Delivery) : null;
}
