import { print } from './output.js';
import { accountPath, connect, withQuery } from './requests.js';

export interface StatementOptions {
  readonly from?: string;
  readonly to?: string;
  readonly recordedBefore?: string;
  readonly csv?: true;
  readonly json?: true;
}

export async function statement(
  accountId: string,
  { csv, json, ...period }: StatementOptions,
): Promise<void> {
  const query = { ...period, format: json ? 'json' : 'csv' };
  const text = connect().download(withQuery(`${accountPath(accountId)}/statement`, query));
  if (csv) await print(text);
  else if (json) await print(asLine(text));
  else await print((await import('./statement-table.js')).statementTable(text));
}

async function* asLine(text: AsyncIterable<string>): AsyncGenerator<string> {
  yield* text;
  yield '\n';
}
