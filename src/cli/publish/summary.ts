import { type Currencies, formatMajor } from '../../kernel/currencies.js';
import { printable } from '../api-client.js';
import type { Check } from './check.js';
import { counted } from './rows.js';
import type { Sender } from './send.js';

/** What `--json` prints. */
export interface Summary {
  readonly dryRun: boolean;
  readonly events: number;
  readonly published: number;
  readonly totals: { currency: string; type: string; events: number; amountMinor: string; amount: string }[];
  readonly outcomes: Readonly<Record<string, number>>;
  readonly notes: readonly string[];
  readonly faultCount: number;
  readonly faults: Check['faults'];
  readonly error: string | null;
}

export function summarize(check: Check, currencies: Currencies, dryRun: boolean, sender?: Sender): Summary {
  return {
    dryRun,
    events: check.events,
    published: sender?.published ?? 0,
    totals: [...check.totals]
      .sort(([first], [second]) => (first < second ? -1 : 1))
      .map(([, { minor, ...total }]) => ({
        ...total,
        amountMinor: minor.toString(),
        amount: formatMajor(minor, currencies.get(total.currency) as number),
      })),
    outcomes: sender?.outcomes ?? {},
    notes: check.notes,
    faultCount: check.faultCount,
    faults: check.faults,
    error: sender?.failure?.message ?? null,
  };
}

export function describeSummary(summary: Summary): string {
  return [...summary.notes, ...outcomeLines(summary)].map(printable).join('\n');
}

function outcomeLines(summary: Summary): string[] {
  const { faults, faultCount, error, published, totals } = summary;
  const events = counted(summary.events, 'event');
  if (faultCount > 0) {
    return [
      `Nothing was published: the file has ${counted(faultCount, 'fault')}.`,
      ...faults.map(({ line, message }) => `  line ${line}: ${message}`),
      ...(faultCount > faults.length
        ? [`  and ${(faultCount - faults.length).toLocaleString('en')} more`]
        : []),
    ];
  }
  if (error !== null) {
    const confirmed = `Stopped with ${published.toLocaleString('en')} of ${events} confirmed.`;
    return [error, `${confirmed} Running the same command again is safe: each event posts once.`];
  }
  const outcomes = Object.entries(summary.outcomes).map(([name, count]) => `${count} ${name}`);
  return [
    summary.dryRun ? `Checked ${events}, and published nothing.` : `Published ${events}.`,
    ...totals.map((total) => `  ${counted(total.events, total.type)}: ${total.amount} ${total.currency}`),
    ...(outcomes.length > 0 ? [`Outcomes: ${outcomes.join(', ')}.`] : []),
  ];
}
