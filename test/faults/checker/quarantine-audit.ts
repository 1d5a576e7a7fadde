import { type ScriptedRecord, valueOf } from '../workload/account-script.js';
import { describeSource, partitionOf, type Receipts, type Source } from '../workload/receipts.js';
import type { Findings } from './findings.js';
import { type QuarantinedRow, sourceOfRow } from './stored-ledger.js';

const contentOf = (source: Source, reason: string, value: Buffer | null) =>
  `${partitionOf(source)} ${reason} ${value?.toString('base64') ?? '(null)'}`;

/** Matches the quarantine, one to one, with the records that belong there. */
export class QuarantineAudit {
  private readonly unclaimed = new Map<Source, string>();
  private readonly possibleCopies = new Map<string, number>();

  constructor(
    rows: QuarantinedRow[],
    private readonly receipts: Receipts,
    private readonly findings: Findings,
  ) {
    for (const row of rows) {
      const source = sourceOfRow(row);
      if (this.unclaimed.has(source))
        findings.add('doubled', `${describeSource(source)} is quarantined twice`);
      this.unclaimed.set(source, contentOf(source, row.reason, row.value));
    }
  }

  expect(record: ScriptedRecord, reason: 'invalid' | 'conflict' | 'already_open') {
    const source = this.receipts.sourceOf(record)!;
    const content = contentOf(source, reason, valueOf(record));
    if (this.unclaimed.get(source) === content) this.unclaimed.delete(source);
    else
      this.findings.add('lost', `${describeSource(source)} is not quarantined as ${reason} with its bytes`);

    const copies = this.receipts.possibleCopies(source);
    if (copies > 0) this.possibleCopies.set(content, (this.possibleCopies.get(content) ?? 0) + copies);
  }

  /** What is left can only be the copies that failed sends wrote after all. */
  finish() {
    for (const [source, content] of this.unclaimed) {
      const copies = this.possibleCopies.get(content) ?? 0;
      if (copies > 0) this.possibleCopies.set(content, copies - 1);
      else this.findings.add('invented', `${describeSource(source)} is quarantined without cause`);
    }
  }
}
