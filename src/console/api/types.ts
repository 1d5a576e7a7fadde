/** The parts of the REST API's answers that the console reads. */

export interface Page<Item> {
  items: Item[];
  next: string | null;
}

export interface Source {
  topic: string;
  partition: number;
  offset: string;
}

export interface Status {
  topic: string;
  groupId: string;
  lag: string;
  partitions: { nextOffset: string }[];
  lostRanges: { partition: number; firstOffset: string; lastOffset: string; noticedAt: string }[];
  openGaps: number;
  oldestGapSince: string | null;
  quarantinedRecords: number;
}

export interface Lane {
  partition: number;
  nextOffset: string;
  endOffset: string;
  lag: string;
  owner: string | null;
  hottestAccounts: { accountId: string; eventsPerSecond: number }[];
}

export interface Gap {
  missingSequence: number;
  parkedEvents: number;
  since: string;
}

export interface AccountGap extends Gap {
  accountId: string;
  probableCause: { id: string; reason: string; detail: string } | null;
}

export interface Balance {
  accountId: string;
  currency: string | null;
  balanceMinor: string;
  balance: string | null;
  availableMinor: string;
  overdraftMinor: string;
  heldMinor: string;
  frozen: boolean;
  sequence: number;
  quarantinedEvents: number;
  gap: Gap | null;
}

interface AccountEvent {
  type: string;
  amountMinor: string | null;
  currency: string | null;
  holdId: string | null;
  reverses: number | null;
  reversesEventId: string | null;
  eventId: string | null;
  reference: string | null;
  source: Source;
}

export interface ParkedEvent extends AccountEvent {
  sequence: number;
}

export interface Entry extends AccountEvent {
  accountId: string;
  sequence: number | null;
  outcome: 'posted' | 'declined';
  reason: string | null;
  changeMinor: string;
  balanceAfterMinor: string;
  expectedBalanceMinor: string | null;
  driftMinor: string | null;
  occurredAt: string;
  recordedAt: string;
}

export interface Hold {
  holdId: string;
  currency: string;
  amountMinor: string;
  remainingMinor: string;
  occurredAt: string;
}

export interface Quarantined {
  id: string;
  reason: string;
  detail: string;
  source: Source;
  accountId: string | null;
  valueBase64: string | null;
  quarantinedAt: string;
  resolution: 'retried' | 'dismissed' | null;
}

export interface Repair {
  id: string;
  action: string;
  accountId: string | null;
  sequence: number | null;
  target: Source | null;
  by: string;
  reason: string;
  requestedAt: string;
  outcome: 'applied' | 'needless' | 'refused' | 'pending';
  detail: string | null;
}

export interface Delivery {
  id: string;
  source: string;
  key: string;
  status: string;
  cause: string | null;
  correlationIds: string[];
  receivedAt: string;
  replayedBy: string | null;
  bodyBase64: string;
  entries: Entry[];
}

export interface RuleHit {
  id: string;
  action: string;
  shadow: boolean;
  observed: {
    fields: Record<string, string | null>;
    within?: string;
    count?: number;
    distinct?: number;
    field?: string;
    sumMinor?: string;
    currency?: string;
  };
}

export interface Decision {
  userId: string;
  type: string;
  timestamp: string;
  amountMinor: string | null;
  currency: string | null;
  decision: string;
  rules: RuleHit[];
  source: Source;
}
