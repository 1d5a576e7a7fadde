import { MAX_ID_LENGTH } from '../../kernel/json-fields.js';
import { TIME_FORMATS } from '../../kernel/time.js';

/* JSON Schemas of the kinds of field that JsonFields reads. */

export const ID_FIELD = {
  anyOf: [{ type: 'string', minLength: 1, maxLength: MAX_ID_LENGTH }, { type: 'integer' }],
};

export const TIME_FIELD = {
  anyOf: [{ type: 'string' }, { type: 'number' }],
  description: `Is ${TIME_FORMATS}.`,
};

export function wholeFrom(minimum: number): object[] {
  return [
    { type: 'integer', minimum },
    { type: 'string', pattern: '^[0-9]+$' },
  ];
}
