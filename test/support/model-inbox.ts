import { type DetailedEntry, ModelAccount, TYPES_WITH_MONEY } from './model.js';

/** The rest of the model: what becomes of one account's valid events, taken one by one as they arrive. */
export class ModelInbox {
  readonly account = new ModelAccount();
  readonly entries: DetailedEntry[] = [];
  readonly parked = new Map<number, any>();
  private readonly entered: any[] = [];
  private absorbed: any[] = [];
  private opening: any;
  private sequence = 0;

  receive(event: any) {
    if (event.type === 'open') return this.open(event);
    const isNumbered = event.sequence !== 'none';
    if (isNumbered && event.sequence <= this.opening?.sequence) return 'duplicate';

    const field = isNumbered ? 'sequence' : 'eventId';
    const waiting = [...this.absorbed, ...this.parked.values()].sort((a, b) => a.sequence - b.sequence);
    const first = [...this.entered, ...waiting].find((other) => other[field] === event[field]);
    if (first) return essenceOf(first) === essenceOf(event) ? 'duplicate' : 'conflict';

    if (!isNumbered || event.sequence === this.sequence + 1) return this.enter(event);
    this.parked.set(event.sequence, event);
    return 'parked';
  }

  private open(event: any) {
    const { opening, account } = this;
    if (!opening && this.sequence === 0) {
      this.opening = event;
      this.absorbed = [...this.parked.values()].filter(({ sequence }) => sequence <= event.sequence);
      for (const { sequence } of this.absorbed) this.parked.delete(sequence);
      return this.enter(event);
    }
    const repeats = opening?.sequence === event.sequence && essenceOf(opening) === essenceOf(event);
    const balance =
      event.sequence === 0 && !opening ? '0' : account.entryAt(event.sequence)?.balanceAfterMinor;
    const agrees =
      balance === String(event.amountMinor) &&
      (account.standing.currency ?? event.currency) === event.currency;
    return repeats || agrees ? 'duplicate' : 'already_open';
  }

  private enter(event: any) {
    for (let next = event; next; next = this.parked.get(this.sequence + 1)) {
      this.entries.push(this.account.applyInDetail(next));
      this.entered.push(next);
      if (next.sequence !== 'none') this.parked.delete((this.sequence = next.sequence));
    }
    return 'entered';
  }
}

/** All that two claims to one place must agree in. */
function essenceOf(event: any) {
  const { type, eventId } = event;
  return JSON.stringify([
    [type, eventId],
    TYPES_WITH_MONEY.includes(type) && [String(event.amountMinor), event.currency],
    ['debit', 'hold', 'capture'].includes(type) && Boolean(event.force),
    ['hold', 'capture', 'release'].includes(type) && event.holdId,
    type === 'capture' && event.final !== false,
    type === 'reversal' && [event.reverses, event.reversesEventId],
    eventId == null && [event.occurredAt, event.reference],
  ]);
}
