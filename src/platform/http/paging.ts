import { applyDecorators, type Type } from '@nestjs/common';
import { ApiExtraModels, ApiOkResponse, getSchemaPath } from '@nestjs/swagger';
import type { IdPaging } from '../../kernel/id-paging.js';
import { isIdentifier } from '../../kernel/json-fields.js';
import { ChoiceParameter, CursorParameter, IntegerParameter } from './parameters.js';
import { Problem } from './problem.js';

export class PageQuery {
  @CursorParameter() after?: string;
  @IntegerParameter(1, 1000, 'Items on the page; 100 unless given.') limit: number = 100;
}

export class OrderedPageQuery extends PageQuery {
  @ChoiceParameter(['oldest', 'newest'], 'Which come first; the oldest unless given.') order?:
    'oldest' | 'newest';
}

export const isRowId = (text: string): boolean => /^\d{1,18}$/.test(text);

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
  throw Problem.parameter('after', 'must be the "next" of an earlier page');
}

const idIn = (part: string): string => Buffer.from(part, 'base64url').toString();
const IS_PART = {
  id: (part: string) => isIdentifier(idIn(part)),
  integer: (part: string) => /^-?\d{1,16}$/.test(part),
};

/** Ids are encoded, since they may hold the separator. */
function joinParts(parts: readonly (string | number)[]): string {
  return parts.map((part) => (typeof part === 'string' ? cursorOf(part) : part)).join('.');
}

/** The key inside `after`, for a list that is ordered by several values. */
export function partsAfter<Shape extends Record<string, keyof typeof IS_PART>>(
  query: PageQuery,
  shape: Shape,
): { [Name in keyof Shape]: Shape[Name] extends 'id' ? string : number } | null {
  const kinds = Object.entries(shape);
  const fits = (parts: string[]): boolean =>
    parts.length === kinds.length && kinds.every(([, kind], index) => IS_PART[kind](parts[index] as string));
  const parts = keyAfter(query, (key) => fits(key.split('.')))?.split('.');
  if (!parts) return null;
  const named = kinds.map(([name, kind], index) => [
    name,
    (kind === 'id' ? idIn : Number)(parts[index] as string),
  ]);
  return Object.fromEntries(named) as never;
}

/** Asks for one row more than the page holds, to learn whether another page follows. */
export async function pageOf<Row, Item>(
  { limit }: PageQuery,
  find: (limit: number) => Promise<Row[]>,
  keyOf: (row: Row) => string | (string | number)[],
  present: (row: Row) => Item,
): Promise<Page<Item>> {
  const rows = await find(limit + 1);
  const key = rows.length > limit ? keyOf(rows[limit - 1] as Row) : null;
  const next = key === null ? null : cursorOf(typeof key === 'string' ? key : joinParts(key));
  return { items: rows.slice(0, limit).map(present), next };
}

/** What a query asks of a list that is ordered by row id. */
export function idPaging(query: OrderedPageQuery): IdPaging {
  return { afterId: keyAfter(query, isRowId), newestFirst: query.order === 'newest', limit: query.limit };
}

export function pageById<Row, Item>(
  query: OrderedPageQuery,
  find: (paging: IdPaging) => Promise<Row[]>,
  idOf: (row: Row) => string,
  present: (row: Row) => Item,
): Promise<Page<Item>> {
  return pageOf(query, (limit) => find({ ...idPaging(query), limit }), idOf, present);
}

/** For items that are JSON text already. */
export function pageJson({ items, next }: Page<string>): string {
  return `{"items":[${items.join(',')}],"next":${JSON.stringify(next)}}`;
}
