import { formatMajor } from '../../kernel/currencies.js';
import type { EntryView } from '../../ledger/adapters/http/entry-view.js';

const DECIMALS = 2;
const AMOUNT = /^[+-]?\d+\.\d+$/;

export function say(...lines: string[]): void {
  console.log(['', ...lines].join('\n'));
}

export function heading(title: string): void {
  say(title, '-'.repeat(title.length));
}

/** Columns of amounts are aligned on the right, the rest on the left. */
export function table(rows: readonly (readonly string[])[]): void {
  const align = (cell: string, index: number): string => {
    const column = rows.map((row) => row[index] ?? '');
    const width = Math.max(...column.map(({ length }) => length));
    return column.some((text) => AMOUNT.test(text)) ? cell.padStart(width) : cell.padEnd(width);
  };
  say(...rows.map((row) => `  ${row.map(align).join('   ')}`.trimEnd()));
}

export function money(amountMinor: string | bigint): string {
  return formatMajor(BigInt(amountMinor), DECIMALS);
}

export function signedAmount({ type, amountMinor }: EntryView): string {
  return `${type === 'debit' ? '-' : '+'}${money(amountMinor ?? 0n)}`;
}

export function numberOf({ sequence }: EntryView): string {
  return `#${String(sequence)}`;
}

/** Each partition's records, in order of offset. */
export function convoys(partitions: readonly number[], entries: readonly EntryView[]): void {
  const inLogOrder = entries.toSorted((a, b) => Number(a.source.offset) - Number(b.source.offset));
  table(
    partitions.map((partition) => {
      const convoy = inLogOrder.filter(({ source }) => source.partition === partition);
      const [first, last] = [convoy.at(0), convoy.at(-1)];
      const name = `partition ${partition}`;
      if (!first || !last) return [name, 'empty'];
      const offsets =
        first === last
          ? `offset ${first.source.offset}`
          : `offsets ${first.source.offset}-${last.source.offset}`;
      return [name, offsets, convoy.map((entry) => entry.accountId + numberOf(entry)).join('  ')];
    }),
  );
}
