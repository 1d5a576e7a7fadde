import { messageOf } from './user-error.js';

const utf8 = new TextDecoder('utf-8', { fatal: true });

/** The text and its value, or why the bytes have none. */
export function parseJson(bytes: Uint8Array): { json: string; value: unknown } | string {
  let json: string | undefined;
  try {
    json = utf8.decode(bytes);
    return { json, value: JSON.parse(json) };
  } catch (error) {
    // The parser's message quotes the input, which may hold anything.
    return json === undefined
      ? 'is not UTF-8'
      : `is not JSON: ${JSON.stringify(messageOf(error)).slice(1, -1)}`;
  }
}

/*
 * JSON.parse rounds numbers and reorders keys, and before Node 21 it cannot show what it read.
 * These functions give the exact source of the members of a text that JSON.parse has already accepted.
 */

const [QUOTE, COMMA, COLON, BACKSLASH] = [0x22, 0x2c, 0x3a, 0x5c];
const opens = (code: number): boolean => code === 0x7b || code === 0x5b;
const closes = (code: number): boolean => code === 0x7d || code === 0x5d;

/** The place of the quote that ends the string which begins at `start`. */
function endOfString(json: string, start: number): number {
  for (let end = json.indexOf('"', start + 1); ; end = json.indexOf('"', end + 1)) {
    let backslashes = 0;
    while (json.charCodeAt(end - backslashes - 1) === BACKSLASH) backslashes++;
    if (backslashes % 2 === 0) return end;
  }
}

/** The source of each element of an array, or of each key and value of an object in turn. */
export function childSources(json: string): string[] {
  const children: string[] = [];
  let depth = 0;
  let start = 0;
  for (let at = 0; at < json.length; at++) {
    const code = json.charCodeAt(at);
    if (code === QUOTE) {
      at = endOfString(json, at);
    } else if (opens(code)) {
      if (++depth === 1) start = at + 1;
    } else if (closes(code) ? depth-- === 1 : depth === 1 && (code === COMMA || code === COLON)) {
      const child = json.slice(start, at).trim();
      if (child) children.push(child);
      start = at + 1;
    }
  }
  return children;
}

/** The source of an object's values by key. Of two equal keys the last counts, as in JSON.parse. */
export function memberSources(json: string): Map<string, string> {
  const children = childSources(json);
  const members = new Map<string, string>();
  for (let index = 0; index < children.length; index += 2) {
    members.set(JSON.parse(children[index] as string) as string, children[index + 1] as string);
  }
  return members;
}

/** How deep a text nests, and every string in it, keys included. */
export function survey(json: string): { depth: number; strings: string[] } {
  const strings: string[] = [];
  let depth = 0;
  let deepest = 0;
  for (let at = 0; at < json.length; at++) {
    const code = json.charCodeAt(at);
    if (opens(code)) deepest = Math.max(deepest, ++depth);
    else if (closes(code)) depth--;
    else if (code === QUOTE)
      strings.push(JSON.parse(json.slice(at, (at = endOfString(json, at)) + 1)) as string);
  }
  return { depth: deepest, strings };
}
