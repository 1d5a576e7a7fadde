import { DateTime, Info, type Zone } from 'luxon';
import { parseTime } from '../../../kernel/time.js';
import { UserError } from '../../../kernel/user-error.js';
import type { CsvOptions, DateOrder } from '../options.js';
import { quoted } from '../rows.js';
import { type Convention, Unreadable } from './conventions.js';

const MINUTE_MS = 60_000;
const DAY_MS = 86_400_000;
const MAX_LENGTH = 80;
const MAX_REMEMBERED_DATES = 50_000;
/** Other counts of digits are more likely 20260403, or a spreadsheet's count of days, than a time in 1970. */
const UNIX_TIME = /^(\d{9,10}(\.\d+)?|\d{13})$/;
const DATE_AND_TIME =
  /^(.+?)(?:(?:T|,?\s+)(\d\d?):([0-5]\d)(?::([0-5]\d)(?:[.,](\d+))?)?\s*(?:([ap])\.?m\.?)?\s*(Z|UTC|GMT)?(?:([+-])([01]\d|2[0-3])(?::?([0-5]\d))?)?)?$/i;
/** Luxon's formats, with a space for every separator. */
const CLEAR_FORMATS = ['yyyy M d', 'yyyyMMdd', 'd MMM yyyy', 'd MMMM yyyy', 'MMM d yyyy', 'MMMM d yyyy'];
const FORMATS_BY_ORDER = {
  dmy: ['d M yy', 'd MMM yy'],
  mdy: ['M d yy', 'MMM d yy'],
  ymd: ['yy M d', 'yy MMM d'],
};
const NOT_A_DATE = new Unreadable('is not a date such as 2026-04-03, 03/04/2026 14:30 or 3 Apr 2026');

/** A date's midnight as if in UTC: one, or one for each order that gives a real day. */
type Readings = number | (readonly [DateOrder, number])[];

/** Luxon is asked once for each date, and the time of day is added to its answer: it is too slow for every row. */
export class TimeReader {
  private readonly zone: Zone | undefined;
  private readonly dates = new Map<string, Readings>();
  private readonly offsets = new Map<number, readonly [before: number, after: number]>();

  constructor(
    private readonly options: CsvOptions,
    private readonly dateOrder: Convention<DateOrder>,
  ) {
    const { timezone } = options;
    this.zone = timezone === undefined ? undefined : Info.normalizeZone(timezone);
    if (this.zone?.isValid === false) {
      throw new UserError(
        `--timezone ${quoted(String(timezone))} is not a zone such as America/Sao_Paulo or UTC-3.`,
      );
    }
  }

  /** A time that `parseEvent` takes. */
  read(text: string, line: number): string | Unreadable {
    if (UNIX_TIME.test(text) || (text[4] === '-' && parseTime(text) !== undefined)) return text;
    const parts = text.length > MAX_LENGTH ? null : DATE_AND_TIME.exec(text);
    if (!parts) return NOT_A_DATE;
    const [, date = '', hour, minute = 0, second = 0, fraction = '', half, utc, sign, ...offset] = parts;
    if (Number(hour) > (half ? 12 : 23)) return NOT_A_DATE;
    const midnight = this.midnightOf(date, line);
    if (typeof midnight !== 'number') return midnight;

    const hours = half ? (Number(hour) % 12) + (/p/i.test(half) ? 12 : 0) : Number(hour ?? 0);
    const milliseconds = 1000 * Number(second) + Number(fraction.slice(0, 3).padEnd(3, '0'));
    const local = midnight + (60 * hours + Number(minute)) * MINUTE_MS + milliseconds;
    const offsetMinutes = (sign === '-' ? -1 : 1) * (60 * Number(offset[0] ?? 0) + Number(offset[1] ?? 0));
    const instant = utc || sign ? local - offsetMinutes * MINUTE_MS : this.inZone(local, midnight, !hour);
    return typeof instant === 'number' ? new Date(instant).toISOString() : instant;
  }

  private midnightOf(date: string, line: number): number | Unreadable {
    const readings = remembered(this.dates, date, readingsOf);
    if (typeof readings === 'number') return readings;
    const [first] = readings;
    if (!first) return NOT_A_DATE;
    if (readings.length === 1) return this.dateOrder.observe(first[0], line) ?? first[1];
    if (readings.every(([, ms]) => ms === first[1])) return first[1];

    const order = this.dateOrder.ask();
    const settled = readings.find(([each]) => each === order);
    if (settled) return settled[1];
    const choices = readings.map(
      ([each, ms]) => `${new Date(ms).toISOString().slice(0, 10)} with --date-order ${each}`,
    );
    return new Unreadable(`is ambiguous: ${choices.join(', ')}`);
  }

  private inZone(local: number, midnight: number, isWholeDay: boolean): number | Unreadable {
    const { zone } = this;
    if (!zone) {
      const lack = isWholeDay
        ? 'has no time or zone; --timezone puts it at the start of that day'
        : 'has no zone; give --timezone';
      return new Unreadable(`${lack}, as in --timezone UTC or --timezone America/Sao_Paulo`);
    }
    const [before, after] = remembered(
      this.offsets,
      midnight,
      () => [zone.offset(midnight - DAY_MS), zone.offset(midnight + 2 * DAY_MS)] as const,
    );
    if (before === after) return local - before * MINUTE_MS;

    const candidates = [before, after].map((offset) => local - offset * MINUTE_MS);
    const real = candidates.filter((instant) => instant + zone.offset(instant) * MINUTE_MS === local);
    if (real.length === 1) return real[0] as number;
    // Whether midnight comes twice or never, the day starts by the offset that it inherits.
    if (isWholeDay) return candidates[0] as number;
    const { clockChange } = this.options;
    if (clockChange) return clockChange === 'earlier' ? Math.min(...candidates) : Math.max(...candidates);
    return new Unreadable(
      `${real.length === 0 ? 'is skipped' : 'comes twice'} when the clocks change in ${zone.name}; ` +
        'give --clock-change earlier or --clock-change later',
    );
  }
}

function readingsOf(date: string): Readings {
  const spaced = date.replace(/[\s,./-]+/g, ' ').trim();
  const firstMatch = (formats: readonly string[]): number | undefined => {
    for (const format of formats) {
      const parsed = DateTime.fromFormat(spaced, format, { zone: 'utc', locale: 'en-US' });
      if (parsed.isValid) return parsed.year >= 1900 && parsed.year < 2200 ? parsed.toMillis() : undefined;
    }
    return undefined;
  };
  return (
    firstMatch(CLEAR_FORMATS) ??
    Object.entries(FORMATS_BY_ORDER).flatMap(([order, formats]) => {
      const ms = firstMatch(formats);
      return ms === undefined ? [] : [[order as DateOrder, ms] as const];
    })
  );
}

function remembered<Key, Value>(memory: Map<Key, Value>, key: Key, compute: (key: Key) => Value): Value {
  let value = memory.get(key);
  if (value === undefined) {
    if (memory.size >= MAX_REMEMBERED_DATES) memory.clear();
    memory.set(key, (value = compute(key)));
  }
  return value;
}
