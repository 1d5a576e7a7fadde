import { hash } from 'node:crypto';

/** The two halves of a 64-bit fingerprint, and its count. */
const SLOT = 3;
const MAX_LOAD = 0.75;

export function digestOf(text: string): string {
  return hash('sha256', text);
}

/** Counts digests in 16 to 32 bytes each, where a Map would take over a hundred. */
export class Tally {
  private slots = new Uint32Array(SLOT * 1024);
  private size = 0;

  /** How often the digest has now been added. */
  add(digest: string): number {
    if (this.size > (MAX_LOAD * this.slots.length) / SLOT) this.grow();
    const count = this.increase(parseInt(digest.slice(0, 8), 16), parseInt(digest.slice(8, 16), 16), 1);
    if (count === 1) this.size++;
    return count;
  }

  private increase(high: number, low: number, by: number): number {
    const { slots } = this;
    let at = (low * SLOT) % slots.length;
    while (slots[at + 2] !== 0 && (slots[at] !== high || slots[at + 1] !== low))
      at = (at + SLOT) % slots.length;
    slots[at] = high;
    slots[at + 1] = low;
    return (slots[at + 2] = (slots[at + 2] as number) + by);
  }

  private grow(): void {
    const old = this.slots;
    this.slots = new Uint32Array(2 * old.length);
    for (let at = 0; at < old.length; at += SLOT) {
      if (old[at + 2] !== 0) this.increase(old[at] as number, old[at + 1] as number, old[at + 2] as number);
    }
  }
}
