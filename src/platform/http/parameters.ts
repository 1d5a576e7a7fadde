import { applyDecorators, type ArgumentMetadata, type PipeTransform } from '@nestjs/common';
import { ApiProperty } from '@nestjs/swagger';
import { plainToInstance, Transform } from 'class-transformer';
import { ValidateBy, validateSync } from 'class-validator';
import { isIdentifier, MAX_ID_LENGTH } from '../../kernel/json-fields.js';
import { parseTime, TIME_FORMATS } from '../../kernel/time.js';
import { ID_TEXT, TIME_TEXTS } from './field-schemas.js';
import { Problem } from './problem.js';

/* Each decorator reads, checks and documents one path or query parameter. */

const MAX_WAIT_MS = 30_000;
const ID_RULE = `1 to ${MAX_ID_LENGTH} characters, with no control characters`;

function Satisfies(accepts: (value: unknown) => boolean, rule: string, required = false): PropertyDecorator {
  return ValidateBy({
    name: 'parameter',
    validator: {
      validate: (value) => (value === undefined ? !required : accepts(value)),
      defaultMessage: () => rule,
    },
  });
}

const isId = (value: unknown): boolean => typeof value === 'string' && isIdentifier(value);

export function IntegerParameter(minimum: number, maximum: number, description: string): PropertyDecorator {
  return applyDecorators(
    ApiProperty({ type: 'integer', minimum, maximum, description, required: false }),
    Transform(({ value }) => (typeof value === 'string' && /^\d+$/.test(value) ? Number(value) : NaN)),
    Satisfies(
      (n) => Number(n) >= minimum && Number(n) <= maximum,
      `must be a whole number from ${minimum} to ${maximum}`,
    ),
  );
}

export function WaitParameter(description: string): PropertyDecorator {
  return IntegerParameter(0, MAX_WAIT_MS, description);
}

/** Read as milliseconds since 1970. */
export function TimeParameter(description: string): PropertyDecorator {
  return applyDecorators(
    ApiProperty({
      type: String,
      anyOf: TIME_TEXTS,
      description: `${description} Is ${TIME_FORMATS}.`,
      required: false,
    }),
    // An offset's plus sign arrives as a space unless the caller has encoded it.
    Transform(({ value }) => parseTime(String(value).replace(/ (?=\d\d:\d\d$)/, '+')) ?? NaN),
    Satisfies(Number.isFinite, `must be ${TIME_FORMATS}, such as 2026-03-01T00:00:00-03:00`),
  );
}

export function ChoiceParameter(choices: readonly string[], description: string): PropertyDecorator {
  return applyDecorators(
    ApiProperty({ type: String, enum: choices, description, required: false }),
    Satisfies((value) => choices.includes(value as string), `must be one of ${choices.join(', ')}`),
  );
}

export function IdParameter(description: string): PropertyDecorator {
  return applyDecorators(
    ApiProperty({ ...ID_TEXT, description, required: false }),
    Satisfies(isId, `must be ${ID_RULE}`),
  );
}

export function TextParameter(maxLength: number, description: string): PropertyDecorator {
  return applyDecorators(
    ApiProperty({ ...ID_TEXT, maxLength, description, required: false }),
    Satisfies(
      (text) => typeof text === 'string' && isIdentifier(text, maxLength),
      `must be 1 to ${maxLength} characters, with no control characters`,
    ),
  );
}

export function IdListParameter(maxItems: number, description: string): PropertyDecorator {
  return applyDecorators(
    ApiProperty({ type: 'array', items: ID_TEXT, minItems: 1, maxItems, description }),
    Transform(({ value }) => [value].flat() as unknown[]),
    Satisfies(
      (ids) => Array.isArray(ids) && ids.length <= maxItems && ids.every(isId),
      `must be given 1 to ${maxItems} times, each ${ID_RULE}`,
      true,
    ),
  );
}

export function CursorParameter(): PropertyDecorator {
  return applyDecorators(
    ApiProperty({
      type: String,
      pattern: '^[A-Za-z0-9_-]+$',
      description: 'The `next` of the page before.',
      required: false,
    }),
    Satisfies((cursor) => typeof cursor === 'string', 'must be given once'),
  );
}

/** Checks the parameters of every route: ids in the path, and the query against its class. */
export class ParametersPipe implements PipeTransform {
  private readonly defaults = new Map<unknown, object>();

  transform(value: unknown, { type, metatype, data }: ArgumentMetadata): unknown {
    if (type === 'param' && !isId(value)) throw Problem.parameter(String(data), `must be ${ID_RULE}`);
    if (type !== 'query' || !metatype) return value;

    const Query = metatype as new () => object;
    if (Object.keys(value as object).length > 0) return readQuery(Query, value as object);
    // Most requests have no query, and checking that anew each time is a large part of their cost.
    if (!this.defaults.has(Query)) this.defaults.set(Query, Object.freeze(readQuery(Query, {})));
    return this.defaults.get(Query);
  }
}

function readQuery(Query: new () => object, given: object): object {
  const query = plainToInstance(Query, { ...given });
  // An ignored misspelling of minSequence would give a stale balance, so unknown parameters are refused.
  const faults = validateSync(query, { whitelist: true, forbidNonWhitelisted: true }).map(
    ({ property, constraints }) => ({
      field: property,
      message: constraints?.parameter ?? 'is not a parameter here',
    }),
  );
  if (faults.length > 0) throw Problem.invalid('invalid_request', faults);
  return query;
}
