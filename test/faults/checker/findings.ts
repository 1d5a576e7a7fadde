const EXAMPLES_PER_KIND = 5;

export const NO_FINDINGS = {
  /** An acknowledged record that is not an entry, parked, quarantined or a true duplicate. */
  lost: 0,
  /** An event or a quarantined record that is stored more than once. */
  doubled: 0,
  /** An entry that is out of turn, or whose outcome or balance is not the in-order model's. */
  outOfOrder: 0,
  /** Something stored that was not sent so, or quarantined without cause. */
  invented: 0,
  /** An account's row, or its open holds, not being the sum of its history. */
  wrongAccounts: 0,
  /** A balance read over REST that is no prefix of its account's history. */
  wrongReads: 0,
  /** An entry that is not on the entries topic as it is stored. */
  unannounced: 0,
  /** An announcement that is wrongly keyed, is of no entry, or overtakes an earlier entry's first. */
  wrongAnnouncements: 0,
};

export type FindingKind = keyof typeof NO_FINDINGS;

export class Findings {
  readonly counts = { ...NO_FINDINGS };
  readonly examples: string[] = [];

  add(kind: FindingKind, description: string) {
    if (++this.counts[kind] <= EXAMPLES_PER_KIND) this.examples.push(`${kind}: ${description}`);
  }
}
