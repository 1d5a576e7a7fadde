import { applyDecorators, type Type } from '@nestjs/common';
import { ApiExtraModels, ApiOkResponse, getSchemaPath } from '@nestjs/swagger';
import { CursorParameter, IntegerParameter } from './parameters.js';
import { Problem } from './problem.js';

export class PageQuery {
  @CursorParameter() after?: string;
  @IntegerParameter(1, 1000, 'Items on the page; 100 unless given.') limit: number = 100;
}

export interface Page<Item> {
  readonly items: Item[];
  readonly next: string | null;
}

export function ApiPage(item: Type): MethodDecorator {
  const properties = {
    items: { type: 'array', items: { $ref: getSchemaPath(item) } },
    next: { type: 'string', nullable: true },
  };
  return applyDecorators(
    ApiExtraModels(item),
    ApiOkResponse({
      description: 'One page.',
      schema: { type: 'object', required: ['items', 'next'], properties },
    }),
  );
}

export function cursorOf(key: string): string {
  return Buffer.from(key).toString('base64url');
}

/** The key inside `after`, if there is one. */
export function keyAfter({ after }: PageQuery, isKey: (key: string) => boolean): string | null {
  if (after === undefined) return null;
  const key = Buffer.from(after, 'base64url').toString();
  if (cursorOf(key) === after && isKey(key)) return key;
  throw Problem.invalid('invalid_request', [
    { field: 'after', message: 'must be the "next" of an earlier page' },
  ]);
}

/** Asks for one row more than the page holds, to learn whether another page follows. */
export async function pageOf<Row, Item>(
  { limit }: PageQuery,
  find: (limit: number) => Promise<Row[]>,
  keyOf: (row: Row) => string,
  present: (row: Row) => Item,
): Promise<Page<Item>> {
  const rows = await find(limit + 1);
  const next = rows.length > limit ? cursorOf(keyOf(rows[limit - 1] as Row)) : null;
  return { items: rows.slice(0, limit).map(present), next };
}
