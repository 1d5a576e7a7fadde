import { hash } from 'node:crypto';
import { javaPartition } from '../../../src/platform/kafka/producer/java-partition.js';
import type { TopicRecord } from '../rig/kafka-cluster.js';
import { accountIdOf, hasFixedHistory, type ScriptedRecord } from '../workload/account-script.js';
import type { Findings } from './findings.js';
import type { EntryRow } from './stored-ledger.js';

export const ENTRIES_PARTITIONS = 3;

/** A restore may have discarded the entries that were recorded in this time. */
export interface Rewind {
  readonly fromMs: number;
  readonly toMs: number;
}

/** What a replay must repeat, if the account has only one possible history. */
const LASTING_FIELDS = [
  ...[
    'accountId',
    'sequence',
    'type',
    'amountMinor',
    'currency',
    'force',
    'eventId',
    'reference',
    'metadata',
  ],
  ...['holdId', 'final', 'reverses', 'reversesEventId', 'expectedBalanceMinor'],
  ...['outcome', 'reason', 'balanceAfterMinor', 'changeMinor', 'driftMinor'],
];
const ALL_FIELDS = [...LASTING_FIELDS, 'occurredAt', 'recordedAt', 'source', 'topic', 'partition', 'offset'];

/** A number, since millions are kept. */
const digestOf = (entry: object, fields = ALL_FIELDS) =>
  parseInt(hash('sha1', JSON.stringify(entry, fields)).slice(0, 13), 16);

/**
 * Holds the entries topic against the stored entries. An entry that a restore discarded stays announced, and the
 * replay announces its successor, which has another `recordedAt` and perhaps another source, place or outcome.
 */
export class AnnouncementAudit {
  announcements = 0;
  /** Those of entries that a restore discarded. */
  discarded = 0;
  /** By account, in the order announced. */
  private readonly digests = new Map<string, number[]>();
  private readonly perhapsDiscarded = new Map<number, string>();

  constructor(
    private readonly rewinds: readonly Rewind[],
    private readonly findings: Findings,
  ) {}

  note({ partition, key, value }: TopicRecord) {
    this.announcements++;
    const entry = JSON.parse(value);
    if (key !== entry.accountId || partition !== javaPartition(Buffer.from(key), ENTRIES_PARTITIONS)) {
      this.findings.add('wrongAnnouncements', `partition ${partition}, key ${key}, has ${value}`);
    }
    const digest = digestOf(entry);
    if (!this.digests.has(entry.accountId)) this.digests.set(entry.accountId, []);
    this.digests.get(entry.accountId)!.push(digest);
    const recordedMs = Date.parse(entry.recordedAt);
    if (this.rewinds.some(({ fromMs, toMs }) => fromMs <= recordedMs && recordedMs <= toMs)) {
      this.perhapsDiscarded.set(digest, value);
    }
  }

  /** For when the whole topic is noted. */
  check(account: number, rows: readonly EntryRow[], records: readonly ScriptedRecord[]) {
    const accountId = accountIdOf(account);
    const report = (what: string) => this.findings.add('wrongAnnouncements', `${accountId}: ${what}`);
    const entries = rows.map(asAnnounced);
    const unannounced = new Map(entries.map((entry, index) => [digestOf(entry), index]));
    let couldHaveBeenEntry: ((announced: any) => boolean) | undefined;
    let latest = -1;

    for (const digest of new Set(this.digests.get(accountId))) {
      const index = unannounced.get(digest);
      if (index !== undefined) {
        unannounced.delete(digest);
        if (index < latest) report(`entry ${index} was first announced after entry ${latest}`);
        latest = index;
        continue;
      }
      const value = this.perhapsDiscarded.get(digest);
      couldHaveBeenEntry ??= hasFixedHistory(account) ? repeatsOneOf(entries) : wasSentIn(records);
      if (value && couldHaveBeenEntry(JSON.parse(value))) this.discarded++;
      else report(`what was announced after entry ${latest} is no entry. ${value ?? ''}`);
    }
    for (const index of unannounced.values())
      this.findings.add('unannounced', JSON.stringify(entries[index]));
    this.digests.delete(accountId);
  }

  finish() {
    for (const accountId of this.digests.keys()) {
      this.findings.add('wrongAnnouncements', `nobody sent anything to ${accountId}`);
    }
  }
}

function repeatsOneOf(entries: readonly object[]) {
  const digests = new Set(entries.map((entry) => digestOf(entry, LASTING_FIELDS)));
  return (announced: object) => digests.has(digestOf(announced, LASTING_FIELDS));
}

function wasSentIn(records: readonly ScriptedRecord[]) {
  const identityOf = ({ sequence, eventId, type, amountMinor }: any) =>
    [sequence ?? 'none', eventId, type, amountMinor].join();
  const sent = new Set(
    records.flatMap(({ content }) => ('event' in content ? identityOf(content.event) : [])),
  );
  return (announced: object) => sent.has(identityOf(announced));
}

function asAnnounced(row: EntryRow) {
  const expected = row.expected_balance_minor;
  return {
    accountId: row.account_id,
    sequence: row.ordinal === 0 || row.type === 'open' ? row.sequence : null,
    type: row.type,
    amountMinor: row.amount_minor,
    currency: row.currency,
    force: row.force,
    eventId: row.event_id,
    reference: row.reference,
    metadata: null,
    holdId: row.hold_id,
    final: row.final,
    reverses: row.reverses === null ? null : Number(row.reverses),
    reversesEventId: row.reverses_event_id,
    expectedBalanceMinor: expected,
    outcome: row.reason === null ? 'posted' : 'declined',
    reason: row.reason,
    balanceAfterMinor: row.balance_after_minor,
    changeMinor: row.change_minor,
    driftMinor: expected === null ? null : String(BigInt(row.balance_after_minor) - BigInt(expected)),
    occurredAt: new Date(row.occurred_ms as number).toISOString(),
    recordedAt: new Date(row.recorded_ms as number).toISOString(),
    source: { topic: row.source_topic, partition: row.source_partition, offset: String(row.source_offset) },
  };
}
