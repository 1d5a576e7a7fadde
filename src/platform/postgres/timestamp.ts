import { isStorableTime } from '../../kernel/time.js';

/** A time as a query's parameter. Outside the years that can be stored, it is before or after them all. */
export function timestampOf(ms: number): string {
  if (isStorableTime(ms)) return new Date(ms).toISOString();
  return ms < 0 ? '-infinity' : 'infinity';
}
