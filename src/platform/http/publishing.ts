import { applyDecorators } from '@nestjs/common';
import { ApiAcceptedResponse, ApiBody, ApiProperty } from '@nestjs/swagger';
import { childSources, parseJson } from '../../kernel/json-source.js';
import { UnavailableError } from '../../kernel/unavailable-error.js';
import { Problem } from './problem.js';

/* What the routes that publish events have in common. */

const MAX_EVENTS = 1_000;

export class AcceptedView {
  @ApiProperty({ type: 'integer' }) accepted!: number;
}

export function ApiPublishes(event: object): MethodDecorator {
  return applyDecorators(
    ApiBody({
      schema: { anyOf: [event, { type: 'array', items: event, minItems: 1, maxItems: MAX_EVENTS }] },
    }),
    ApiAcceptedResponse({ type: AcceptedView, description: 'Kafka has them all.' }),
  );
}

/** For a wait after publishing: Kafka has the events whatever happens then, and 202 says so. */
export function unlessUnavailable<T>(wait: Promise<T>): Promise<T | null> {
  return wait.catch((error: unknown) => {
    if (error instanceof UnavailableError) return null;
    throw error;
  });
}

/** The bytes of each record in a body that is one record, or a JSON array of them. */
export function recordsInBody(body: Buffer = Buffer.alloc(0)): Buffer[] {
  // Only white space or a byte-order mark can stand before the opening bracket.
  if (body.find((byte) => byte > 0x20 && byte < 0x80) !== '['.charCodeAt(0)) return [body];

  const parsed = parseJson(body);
  if (typeof parsed === 'string') throw new Problem(400, 'invalid_request', `The body ${parsed}`);
  const { length } = parsed.value as unknown[];
  if (length === 0 || length > MAX_EVENTS) {
    throw new Problem(400, 'invalid_request', `The array has ${length} events; send 1 to ${MAX_EVENTS}.`);
  }
  return childSources(parsed.json).map((source) => Buffer.from(source));
}
