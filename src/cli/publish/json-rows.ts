import { MAX_RECORD_BYTES } from '../../kernel/json-fields.js';
import type { RowSink, Text } from './rows.js';

const [LINE_END, SPACE, QUOTE, COMMA, BACKSLASH] = [0x0a, 0x20, 0x22, 0x2c, 0x5c];
const [OPEN_ARRAY, CLOSE_ARRAY, OPEN_OBJECT, CLOSE_OBJECT] = [0x5b, 0x5d, 0x7b, 0x7d];
/** Files that were joined have one at each joint. */
const BYTE_ORDER_MARK = 0xfeff;

export function isJson(head: string): boolean {
  return /^\s*(\{|\[\s*[{\]])/.test(head);
}

/** Reads JSON Lines, an array, or indented objects one after another. */
export async function readJson(text: Text, sink: RowSink): Promise<void> {
  const splitter = new Splitter(sink, /^\s*\{[^\n]*\n\s*\{/.test(text.head));
  for await (const piece of text.pieces()) splitter.write(piece);
  splitter.end();
}

/**
 * Finds where each event starts and ends, and leaves the parsing to `parseEvent`. A streaming parser would give
 * neither the line nor the text as it was written, on which exact numbers and metadata depend.
 */
class Splitter {
  private line = 1;
  private inArray = false;
  /** The line on which the value under way began, or 0 between values. */
  private valueLine = 0;
  private earlierPieces = '';
  private depth = 0;
  private inString = false;
  private escaped = false;

  /** With `oneALine`, a value that lacks a quote or a brace spoils only its own line. */
  constructor(
    private readonly sink: RowSink,
    private readonly oneALine: boolean,
  ) {}

  write(piece: string): void {
    let start = 0;
    for (let at = 0; at < piece.length; at++) {
      const code = piece.charCodeAt(at);
      if (this.valueLine === 0 && !this.takesBetweenValues(code)) {
        this.valueLine = this.line;
        start = at;
      }
      if (this.valueLine !== 0 && this.endsValue(code)) this.emit(piece.slice(start, at + 1));
      if (code === LINE_END) this.line++;
    }
    if (this.valueLine !== 0 && this.earlierPieces.length <= MAX_RECORD_BYTES)
      this.earlierPieces += piece.slice(start);
  }

  end(): void {
    if (this.valueLine !== 0) this.emit('');
    if (this.inArray) this.sink.fault(this.line, 'the file ends before its array does');
  }

  private takesBetweenValues(code: number): boolean {
    if (code !== (this.inArray ? CLOSE_ARRAY : OPEN_ARRAY))
      return code <= SPACE || code === COMMA || code === BYTE_ORDER_MARK;
    this.inArray = !this.inArray;
    return true;
  }

  private endsValue(code: number): boolean {
    if (code === LINE_END) return this.oneALine || this.depth === 0;
    if (this.escaped) this.escaped = false;
    else if (code === QUOTE) this.inString = !this.inString;
    else if (this.inString) this.escaped = code === BACKSLASH;
    else if (code === OPEN_OBJECT || code === OPEN_ARRAY) this.depth++;
    else if (code === CLOSE_OBJECT || code === CLOSE_ARRAY) return --this.depth <= 0;
    return false;
  }

  private emit(lastPiece: string): void {
    const json = this.earlierPieces + lastPiece;
    if (json.length <= MAX_RECORD_BYTES) this.sink.event(this.valueLine, json.trimEnd());
    else this.sink.fault(this.valueLine, `the record does not end within ${MAX_RECORD_BYTES} bytes`);
    this.earlierPieces = '';
    this.valueLine = this.depth = 0;
    this.inString = this.escaped = false;
  }
}
