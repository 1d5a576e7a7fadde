const RFC_3339 =
  /^\d{4}-\d\d-\d\d[Tt ](?:[01]\d|2[0-3]):[0-5]\d:(?:[0-5]\d|60)(?:\.\d+)?(?:[Zz]|[+-](?:[01]\d|2[0-3]):[0-5]\d)$/;
const UNIX_TIME = /^\d+(?:\.\d+)?$/;
const [ZERO, NINE] = [0x30, 0x39];
const MS_PER_400_YEARS = 146_097 * 86_400_000;
const FIRST_UNIX_MS = 1e11;
const EARLIEST_MS = Date.parse('0001-01-01T00:00:00.000Z');
const LATEST_MS = Date.parse('9999-12-31T23:59:59.999Z');

export const TIME_FORMATS = 'an RFC 3339 time with an offset, or Unix time in seconds or milliseconds';

export function isStorableTime(ms: number): boolean {
  return ms >= EARLIEST_MS && ms <= LATEST_MS;
}

/** Milliseconds since 1970, or undefined for anything but one of TIME_FORMATS in the years 1 to 9999. */
export function parseTime(value: unknown): number | undefined {
  let ms = NaN;
  if (typeof value === 'string' && RFC_3339.test(value)) {
    ms = msOf(value);
  } else if (typeof value === 'number' || (typeof value === 'string' && UNIX_TIME.test(value))) {
    const unix = Number(value);
    if (unix >= 0) ms = Math.round(unix < FIRST_UNIX_MS ? unix * 1000 : unix);
  }
  return isStorableTime(ms) ? ms : undefined;
}

const MS_PER_DAY = 86_400_000;
const MAX_KEPT_DAYS = 1_000;
const dayTexts = new Map<number, string>();
const padded = (value: number, width = 2): string => String(Math.floor(value)).padStart(width, '0');
const MINUTE_TEXTS = Array.from({ length: 1440 }, (_, n) => `${padded(n / 60)}:${padded(n % 60)}:`);
const SECOND_TEXTS = Array.from({ length: 60 }, (_, n) => `${padded(n)}.`);
const MS_TEXTS = Array.from({ length: 1000 }, (_, n) => `${padded(n, 3)}Z`);

/** As toISOString, which takes several times as long. Times mostly come from a few days. */
export function formatTime(ms: number): string {
  const day = Math.floor(ms / MS_PER_DAY);
  let date = dayTexts.get(day);
  if (date === undefined) {
    if (dayTexts.size === MAX_KEPT_DAYS) dayTexts.clear();
    dayTexts.set(day, (date = new Date(ms).toISOString().slice(0, 11)));
  }
  const inDay = Math.floor(ms - day * MS_PER_DAY);
  const second = Math.floor(inDay / 1000);
  return `${date}${MINUTE_TEXTS[Math.floor(second / 60)]}${SECOND_TEXTS[second % 60]}${MS_TEXTS[inDay % 1000]}`;
}

/** Date.parse reads February 30 as a day in March, refuses leap seconds, and takes three times as long. */
function msOf(time: string): number {
  const pair = (at: number): number => 10 * time.charCodeAt(at) + time.charCodeAt(at + 1) - 11 * ZERO;
  const isUtc = time.charCodeAt(time.length - 1) > NINE;
  const zoneAt = time.length - (isUtc ? 1 : 6);
  const zoneMinutes = isUtc
    ? 0
    : (time[zoneAt] === '-' ? -1 : 1) * (60 * pair(zoneAt + 1) + pair(zoneAt + 4));
  let ms = 0;
  for (let at = 20; at < 23; at++) ms = 10 * ms + (at < zoneAt ? time.charCodeAt(at) - ZERO : 0);
  const minutes = 60 * pair(11) + pair(14) - zoneMinutes;
  return (
    midnightOf(100 * pair(0) + pair(2), pair(5), pair(8)) +
    1000 * (60 * minutes + Math.min(pair(17), 59)) +
    ms
  );
}

/** NaN for a day that does not exist. */
function midnightOf(year: number, month: number, day: number): number {
  // Date.UTC takes the years 0 to 99 for 1900 to 1999, and the calendar repeats every 400 years.
  const ms = Date.UTC(year + 400, month - 1, day);
  const exists = month >= 1 && month <= 12 && day >= 1 && (day <= 28 || ms < Date.UTC(year + 400, month, 1));
  return exists ? ms - MS_PER_400_YEARS : NaN;
}
