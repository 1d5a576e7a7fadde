import { parseJson } from '../../kernel/json-fields.js';
import { childSources } from '../../kernel/json-source.js';
import { Problem } from './problem.js';

/** The bytes of each record in a body that is one record, or a JSON array of them. */
export function recordsInBody(body: Buffer = Buffer.alloc(0), maxRecords: number): Buffer[] {
  // Only white space or a byte-order mark can stand before the opening bracket.
  if (body.find((byte) => byte > 0x20 && byte < 0x80) !== '['.charCodeAt(0)) return [body];

  const parsed = parseJson(body);
  if (typeof parsed === 'string') throw new Problem(400, 'invalid_request', `The body ${parsed}`);
  const { length } = parsed.value as unknown[];
  if (length === 0 || length > maxRecords) {
    throw new Problem(400, 'invalid_request', `The array has ${length} events; send 1 to ${maxRecords}.`);
  }
  return childSources(parsed.json).map((source) => Buffer.from(source));
}
