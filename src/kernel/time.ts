const RFC_3339 = /^\d{4}-\d\d-\d\d[Tt ](?:[01]\d|2[0-3]):\d\d:\d\d(?:\.\d+)?(?:[Zz]|[+-]\d\d:\d\d)$/;
const LEAP_SECOND = /:60(?=[.Zz+-])/;
const UNIX_TIME = /^\d+(?:\.\d+)?$/;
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
    if (isRealDay(value)) ms = Date.parse(value.replace(' ', 'T').replace(LEAP_SECOND, ':59'));
  } else if (typeof value === 'number' || (typeof value === 'string' && UNIX_TIME.test(value))) {
    const unix = Number(value);
    if (unix >= 0) ms = Math.round(unix < FIRST_UNIX_MS ? unix * 1000 : unix);
  }
  return isStorableTime(ms) ? ms : undefined;
}

// Date.parse reads February 30 as a day in March.
function isRealDay(time: string): boolean {
  const day = Number(time.slice(8, 10));
  return day <= 28 || new Date(time.slice(0, 10)).getUTCDate() === day;
}
