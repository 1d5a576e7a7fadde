/*
 * The rules, written a second time and as plainly as possible, sharing no code with the product.
 * Events are as they are sent: `amountMinor` a number or digits, `sequence` a number or 'none'.
 */

export const TYPES_WITH_MONEY = ['credit', 'debit', 'open', 'limit', 'hold', 'capture'];
export const ALL_TYPES = [...TYPES_WITH_MONEY, 'skip', 'release', 'reversal', 'freeze', 'unfreeze'];
export const ALL_REASONS = [
  ...['duplicate_event_id', 'currency_mismatch', 'account_frozen', 'insufficient_funds', 'balance_overflow'],
  ...['hold_exists', 'unknown_hold', 'hold_closed', 'exceeds_hold', 'not_reversible', 'already_reversed'],
];

export interface ModelEntry {
  sequence: number | null;
  eventId: string | null;
  reason: string | null;
  balanceAfterMinor: string;
}

export interface DetailedEntry extends ModelEntry {
  type: string;
  changeMinor: string;
  /** Null unless the event gave the source's balance. */
  driftMinor: string | null;
  driftChanged: boolean;
}

/** Why an event is declined; or what it adds to the balance, and what else it does if that fits. */
type Verdict = string | { change?: bigint; effect?: () => unknown };

/** One account, given each of its events once and in order. */
export class ModelAccount {
  private balance = 0n;
  private overdraft = 0n;
  private held = 0n;
  private drift = 0n;
  private frozen = false;
  private currency: string | null = null;
  private readonly holds = new Map<string, { amount: bigint; left: bigint; isOpen: boolean }>();
  private readonly bySequence = new Map<number, DetailedEntry>();
  private readonly byEventId = new Map<string, DetailedEntry>();
  private readonly reversed = new Set<DetailedEntry>();

  apply(event: any): ModelEntry {
    const { sequence, eventId, reason, balanceAfterMinor } = this.applyInDetail(event);
    return { sequence, eventId, reason, balanceAfterMinor };
  }

  applyInDetail(event: any): DetailedEntry {
    const before = this.balance;
    const reason = this.post(event);
    const drift =
      event.expectedBalanceMinor == null ? null : this.balance - BigInt(event.expectedBalanceMinor);
    const entry = {
      sequence: event.sequence === 'none' ? null : event.sequence,
      eventId: event.eventId ?? null,
      type: event.type,
      reason,
      balanceAfterMinor: String(this.balance),
      changeMinor: String(this.balance - before),
      driftMinor: drift === null ? null : String(drift),
      driftChanged: drift !== null && drift !== this.drift,
    };
    this.drift = drift ?? this.drift;
    if (entry.sequence !== null) this.bySequence.set(entry.sequence, entry);
    if (entry.eventId !== null && !this.byEventId.has(entry.eventId))
      this.byEventId.set(entry.eventId, entry);
    return entry;
  }

  get standing() {
    return {
      currency: this.currency,
      balanceMinor: String(this.balance),
      overdraftMinor: String(this.overdraft),
      heldMinor: String(this.held),
      driftMinor: String(this.drift),
      frozen: this.frozen,
    };
  }

  get available() {
    return this.balance + this.overdraft - this.held;
  }

  /** By `holdId`. */
  get openHolds() {
    return [...this.holds]
      .filter(([, { isOpen }]) => isOpen)
      .sort(([a], [b]) => (a < b ? -1 : 1))
      .map(([holdId, { amount, left }]) => ({
        holdId,
        amountMinor: String(amount),
        remainingMinor: String(left),
      }));
  }

  entryAt(sequence: number) {
    return this.bySequence.get(sequence);
  }

  private post(event: any) {
    const hasMoney = TYPES_WITH_MONEY.includes(event.type);
    if (this.byEventId.has(event.eventId)) return 'duplicate_event_id';
    if (hasMoney && this.currency && this.currency !== event.currency) return 'currency_mismatch';
    const verdict = this.judge(event, hasMoney ? BigInt(event.amountMinor) : 0n);
    if (typeof verdict === 'string') return verdict;
    const after = this.balance + (verdict.change ?? 0n);
    if (BigInt.asIntN(64, after) !== after) return 'balance_overflow';
    this.balance = after;
    if (hasMoney) this.currency = event.currency;
    verdict.effect?.();
    return null;
  }

  private judge(event: any, amount: bigint): Verdict {
    switch (event.type) {
      case 'credit':
      case 'open':
        return { change: amount };
      case 'debit':
        return this.refusalToSpend(event, amount) ?? { change: -amount };
      case 'limit':
        return { effect: () => (this.overdraft = amount) };
      case 'hold':
        return this.hold(event, amount);
      case 'capture':
        return this.capture(event, amount);
      case 'release':
        return this.refusalToUse(event.holdId) ?? { effect: () => this.leaveHeld(event.holdId, 0n, false) };
      case 'reversal':
        return this.reverse(event);
      case 'freeze':
      case 'unfreeze':
        return { effect: () => (this.frozen = event.type === 'freeze') };
      case 'skip':
        return {};
      default:
        throw new Error(`The model has no rule for ${event.type}`);
    }
  }

  private hold(event: any, amount: bigint): Verdict {
    if (this.holds.has(event.holdId)) return 'hold_exists';
    const effect = () => {
      this.holds.set(event.holdId, { amount, left: amount, isOpen: true });
      this.held += amount;
    };
    return this.refusalToSpend(event, amount) ?? { effect };
  }

  private capture({ holdId, force, final }: any, amount: bigint): Verdict {
    const refusal = this.refusalToUse(holdId);
    if (refusal) return force ? { change: -amount } : refusal;
    const rest = this.holds.get(holdId)!.left - amount;
    if (rest < 0n && !force) return 'exceeds_hold';
    const staysOpen = final === false;
    return {
      change: -amount,
      effect: () => this.leaveHeld(holdId, staysOpen && rest > 0n ? rest : 0n, staysOpen),
    };
  }

  private reverse({ reverses, reversesEventId }: any): Verdict {
    const named = [
      ...(reverses == null ? [] : [this.bySequence.get(reverses)]),
      ...(reversesEventId == null ? [] : [this.byEventId.get(reversesEventId)]),
    ];
    const [target] = named;
    if (!target || named.at(-1) !== target) return 'not_reversible';
    if (target.reason !== null || !['credit', 'debit', 'capture'].includes(target.type))
      return 'not_reversible';
    if (this.reversed.has(target)) return 'already_reversed';
    return { change: -BigInt(target.changeMinor), effect: () => this.reversed.add(target) };
  }

  private refusalToSpend({ force }: any, amount: bigint) {
    if (force) return undefined;
    if (this.frozen) return 'account_frozen';
    return amount > this.available ? 'insufficient_funds' : undefined;
  }

  private refusalToUse(holdId: string) {
    const hold = this.holds.get(holdId);
    if (!hold) return 'unknown_hold';
    return hold.isOpen ? undefined : 'hold_closed';
  }

  private leaveHeld(holdId: string, left: bigint, isOpen: boolean) {
    const hold = this.holds.get(holdId)!;
    this.held += left - hold.left;
    Object.assign(hold, { left, isOpen });
  }
}

export function foldInOrder(events: any[]): ModelEntry[] {
  const account = new ModelAccount();
  return events.map((event) => account.apply(event));
}
