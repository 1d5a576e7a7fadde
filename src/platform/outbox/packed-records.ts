/** Neither an id nor JSON text can hold this control character. */
const SEPARATOR = '\x1e';
const ROW_CHARACTERS = 256 * 1024;

export interface OutboxRecord {
  readonly key: string;
  readonly json: string;
}

/** The contents of as many rows as the records need. */
export function* pack(records: Iterable<OutboxRecord>): Generator<Buffer> {
  let packed = '';
  for (const { key, json } of records) {
    packed += key + SEPARATOR + json + SEPARATOR;
    if (packed.length < ROW_CHARACTERS) continue;
    yield Buffer.from(packed);
    packed = '';
  }
  if (packed !== '') yield Buffer.from(packed);
}

export function unpack(packed: Buffer): { key: Buffer; value: Buffer }[] {
  let start = 0;
  const next = (): Buffer => {
    const part = packed.subarray(start, packed.indexOf(SEPARATOR.charCodeAt(0), start));
    start += part.length + 1;
    return part;
  };
  const records = [];
  while (start < packed.length) records.push({ key: next(), value: next() });
  return records;
}
