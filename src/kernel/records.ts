/** Where a record stands in the log. */
export interface Source {
  readonly topic: string;
  readonly partition: number;
  readonly offset: bigint;
}

export interface SourceRecord extends Source {
  readonly timestampMs: number;
  readonly key: Uint8Array | null;
  readonly value: Uint8Array | null;
}

/** How far a partition has been read. */
export interface Position {
  readonly nextOffset: bigint;
  /** Identifies what stood just before `nextOffset`, to tell a recreated topic from the one that was read. */
  readonly fingerprint: string;
}

export interface GroupPartition {
  readonly groupId: string;
  readonly topic: string;
  readonly partition: number;
}

/** One partition's share of a batch: the offsets that it covers, and the position that it moves. */
export interface Span extends GroupPartition {
  readonly firstOffset: bigint;
  /** What the database must still hold. Anything else means a restore, or another reader. */
  readonly stored: Position;
  readonly reached: Position;
}

export interface RecordBatch {
  readonly records: readonly SourceRecord[];
  readonly spans: readonly Span[];
}

/** A record to keep, with its bytes, for a person to look at. */
export interface Rejection {
  readonly record: SourceRecord;
  readonly reason: string;
  readonly detail: string;
  /** The account or user that the record names, where that can be read. */
  readonly subjectId: string | null;
}

/** What the transaction of every consumer does with its batch. */
export interface BatchTransaction {
  /** Fails unless each partition's position is still the `stored` one. */
  movePositions(spans: readonly Span[]): Promise<void>;
  findQuarantined(batch: RecordBatch): Promise<ReadonlySet<SourceRecord>>;
  quarantine(rejections: readonly Rejection[]): Promise<void>;
}

export function isKeyedBy(key: Uint8Array | null, id: string): boolean {
  if (key === null) return false;
  // Comparing ASCII in place costs a fraction of converting either side.
  for (let index = 0; index < key.length; index++) {
    const code = id.charCodeAt(index);
    if (code > 0x7f) return Buffer.from(id).equals(key);
    if (code !== key[index]) return false;
  }
  return key.length === id.length;
}
