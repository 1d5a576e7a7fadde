/** A file's text, with `\n` for every line end. It can be read more than once. */
export interface Text {
  /** Enough of the start to hold a title and a header. */
  readonly head: string;
  pieces(): AsyncIterable<string>;
}

/** Takes a file's rows in order, each with the line on which it starts. */
export interface RowSink {
  /** JSON that has yet to be checked. */
  event(line: number, json: string): void;
  fault(line: number, message: string): void;
  /** Something that the user should know, though it stops nothing. */
  note(message: string): void;
}

const MAX_QUOTED_LENGTH = 60;

/** A piece of the file, for a message. */
export function quoted(text: string): string {
  return JSON.stringify(text.length > MAX_QUOTED_LENGTH ? `${text.slice(0, MAX_QUOTED_LENGTH)}…` : text);
}

export function countLineEnds(text: string): number {
  let count = 0;
  for (let at = text.indexOf('\n'); at >= 0; at = text.indexOf('\n', at + 1)) count++;
  return count;
}

export function counted(count: number, noun: string): string {
  return `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;
}
