/*
 * JSON.parse rounds numbers and reorders keys, and before Node 21 it cannot show what it read.
 * These functions give the exact source of the members of a text that JSON.parse has already accepted.
 */

/** Each string and each punctuation mark. A pattern for a whole string would overflow the stack on a long one. */
function* tokens(json: string): Generator<{ token: string; index: number }> {
  const marks = /["{}[\],:]/g;
  for (let mark; (mark = marks.exec(json));) {
    const { index } = mark;
    let end = index;
    if (mark[0] === '"') for (end++; json[end] !== '"';) end += json[end] === '\\' ? 2 : 1;
    marks.lastIndex = end + 1;
    yield { token: json.slice(index, end + 1), index };
  }
}

/** The source of each element of an array, or of each key and value of an object in turn. */
export function childSources(json: string): string[] {
  const children: string[] = [];
  let depth = 0;
  let start = 0;
  for (const { token, index } of tokens(json)) {
    if (token === '{' || token === '[') {
      if (++depth === 1) start = index + 1;
    } else if (token === '}' || token === ']' ? depth-- === 1 : depth === 1 && token.length === 1) {
      const child = json.slice(start, index).trim();
      if (child) children.push(child);
      start = index + 1;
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
  for (const { token } of tokens(json)) {
    if (token === '{' || token === '[') deepest = Math.max(deepest, ++depth);
    else if (token === '}' || token === ']') depth--;
    else if (token.length > 1) strings.push(JSON.parse(token) as string);
  }
  return { depth: deepest, strings };
}
