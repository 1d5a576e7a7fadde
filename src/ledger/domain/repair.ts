import { JsonFields, MAX_RECORD_BYTES } from '../../kernel/json-fields.js';
import type { Source } from '../../kernel/records.js';
import { type AccountEvent, type Arrival, firstDifference } from './account-event.js';

export const REPAIR_ACTIONS = ['skip', 'dismiss_parked', 'retry', 'dismiss'] as const;
export type RepairAction = (typeof REPAIR_ACTIONS)[number];

export const MAX_REASON_LENGTH = 512;
const MAX_COUNT = BigInt(Number.MAX_SAFE_INTEGER);

/** A quarantined record, by what stays the same through a restore. */
export interface QuarantineKey extends Source {
  /** Hexadecimal. */
  readonly digest: string;
}

export type RepairTask =
  | { readonly action: 'skip'; readonly accountId: string; readonly sequence: number }
  | {
      readonly action: 'dismiss_parked';
      readonly accountId: string;
      readonly sequence: number;
      readonly target: Source;
      /** As JSON. This is where it is kept from now on. */
      readonly event: string;
    }
  | {
      readonly action: 'retry' | 'dismiss';
      readonly accountId: string | null;
      readonly target: QuarantineKey;
    };

export interface Author {
  /** The name of an API key. */
  readonly by: string;
  readonly reason: string;
}

/** It travels on the account topic, so that a restored database meets it again at the same place. */
export type Repair = RepairTask & Author & { readonly id: string };

export interface RepairResult {
  /** `needless`: what it asks for had come about by the time that it was read. */
  readonly outcome: 'applied' | 'needless' | 'refused';
  readonly detail: string | null;
}

export interface RecordedRepair extends RepairResult {
  readonly repair: Repair;
  readonly source: Arrival['source'];
}

/** Its type is none that an event may have, so no repair can come in through the route for events. */
export function encodeRepair(repair: Repair): string {
  const target = 'target' in repair ? repair.target : undefined;
  return JSON.stringify({
    type: 'repair',
    ...repair,
    ...target,
    offset: target?.offset.toString(),
    target: undefined,
  });
}

/** Null for any other record. */
export function decodeRepair(record: Uint8Array | null): Repair | null {
  const fields = JsonFields.of(record);
  if (typeof fields === 'string' || fields.values.type !== 'repair') return null;
  const needed = <T>(field: string, value: T | null): T =>
    (value ?? fields.reject(field, 'is required')) as T;
  const text = (field: string, maxLength: number): string => needed(field, fields.text(field, maxLength));
  const count = (field: string, min: bigint, max = MAX_COUNT): bigint =>
    needed(field, fields.integer(field, min, max, 'a count'));
  const place = () => ({
    accountId: needed('accountId', fields.identifier('accountId')),
    sequence: Number(count('sequence', 1n)),
  });
  const source = (): Source => ({
    topic: text('topic', 249),
    partition: Number(count('partition', 0n, 2n ** 31n - 1n)),
    offset: count('offset', 0n, 2n ** 63n - 1n),
  });
  const taskFor = (action: unknown): RepairTask | null => {
    if (action === 'skip') return { action, ...place() };
    if (action === 'dismiss_parked')
      return { action, ...place(), target: source(), event: text('event', MAX_RECORD_BYTES) };
    if (action !== 'retry' && action !== 'dismiss') return null;
    const { digest } = fields.values;
    if (typeof digest !== 'string' || !/^([\da-f]{64})?$/.test(digest)) return null;
    return { action, accountId: fields.identifier('accountId'), target: { ...source(), digest } };
  };
  const task = taskFor(fields.values.action);
  const author = { by: needed('by', fields.identifier('by')), reason: text('reason', MAX_REASON_LENGTH) };
  const id = needed('id', fields.identifier('id'));
  if (!task || fields.faults.length > 0) return null;
  const repair = { ...task, ...author, id };
  // It is stored as it is encoded here, which can be longer than it came, and must be readable again.
  return new TextEncoder().encode(encodeRepair(repair)).length <= MAX_RECORD_BYTES ? repair : null;
}

/** The same for two repairs that ask for the same. */
export function aimOf(
  task: Pick<RepairTask, 'action'> & ({ accountId: string; sequence: number } | { target: QuarantineKey }),
): string {
  if ('sequence' in task) return `${task.action} ${task.sequence} ${task.accountId}`;
  const { topic, partition, offset, digest } = task.target;
  return `${task.action} ${topic} ${partition} ${offset} ${digest}`;
}

/** Whether an arrival is a dismissed event, or a copy from before the dismissal, that is only being read again. */
export function isDismissed(
  { event, source }: Arrival,
  dismissed: AccountEvent,
  dismissal: Arrival['source'],
): boolean {
  // An unnumbered copy was a duplicate only for as long as the parked event owned its id.
  const claimsItsPlace = event.sequence === null || event.sequence === dismissed.sequence;
  if (!claimsItsPlace || firstDifference(dismissed, event) !== null) return false;
  return source.partition === dismissal.partition
    ? source.offset < dismissal.offset
    : source.timestampMs < dismissal.timestampMs;
}

/** Its number is gone. The id makes every copy of it one event, and its running balance no longer fits. */
export function withoutNumber(event: AccountEvent): AccountEvent {
  const eventId = event.eventId ?? `skipped:${String(event.sequence)}`;
  return { ...event, sequence: null, eventId, expectedBalanceMinor: null };
}
