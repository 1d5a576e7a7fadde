import { MAX_ID_LENGTH } from '../../kernel/json-fields.js';
import { TIME_FORMATS } from '../../kernel/time.js';

/* OpenAPI 3.0 schemas of the kinds of field that JsonFields reads. */

const LAST_UNIX_MS = BigInt(Date.parse('9999-12-31T23:59:59.999Z'));
const TIME_OF_DAY = '[Tt ][0-9]{2}:[0-9]{2}:[0-9]{2}(\\.[0-9]+)?([Zz]|[+-][0-9]{2}:[0-9]{2})';

const NO_CONTROL_CHARACTERS = '^[^\\x00-\\x1f\\x7f-\\x9f]+$';
export const ID_TEXT = {
  type: 'string',
  minLength: 1,
  maxLength: MAX_ID_LENGTH,
  pattern: NO_CONTROL_CHARACTERS,
} as const;
export const ID_FORMS: [object, object] = [ID_TEXT, { type: 'integer' }];

export const TIME_TEXTS: [object, object] = [
  { type: 'string', format: 'date-time', pattern: `^[0-9-]{10}${TIME_OF_DAY}$` },
  { type: 'string', pattern: `^0*(0|${digitsUpTo(LAST_UNIX_MS)})(\\.[0-9]+)?$` },
];
export const TIME_FIELD = {
  ...optional(...TIME_TEXTS, { type: 'number', minimum: 0, maximum: Number(LAST_UNIX_MS) }),
  description: `Is ${TIME_FORMATS}.`,
};

export const CURRENCY_CODE = { type: 'string', pattern: '^[A-Za-z0-9_]{2,16}$' };

/** Any of these forms, or null, which is the same as leaving the field out. */
export function optional(first: object, ...others: object[]): object {
  const nullable = { ...first, nullable: true };
  return others.length === 0 ? nullable : { anyOf: [nullable, ...others] };
}

/** A JSON integer, or a string of digits. `min` is at most 1. */
export function wholeForms(min: bigint, max: bigint): [object, object] {
  const ranges = [
    `0*(${digitsUpTo(max)})`,
    ...(min <= 0n ? ['-?0+'] : []),
    ...(min < 0n ? [`-0*(${digitsUpTo(-min)})`] : []),
  ];
  // The ends of 64 bits would be rounded on their way into the document, so the format stands for them.
  const exact = (end: bigint): number | undefined =>
    Number.isSafeInteger(Number(end)) ? Number(end) : undefined;
  return [
    { type: 'integer', format: 'int64', minimum: exact(min), maximum: exact(max) },
    { type: 'string', pattern: `^(${ranges.join('|')})$` },
  ];
}

/** Matches 1 to `max`: the shorter numbers, those that first fall below it at each digit, and itself. */
function digitsUpTo(max: bigint): string {
  const text = String(max);
  const below = Array.from(text, Number).flatMap((digit, at) => {
    const lowest = at === 0 ? 1 : 0;
    return digit > lowest
      ? [`${text.slice(0, at)}[${lowest}-${digit - 1}][0-9]{${text.length - at - 1}}`]
      : [];
  });
  return [`[1-9][0-9]{0,${text.length - 2}}`, ...below, text].join('|');
}
