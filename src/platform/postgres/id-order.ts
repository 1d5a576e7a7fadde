/** SQL for paging by a bigint column: the rows beyond `afterId`, a placeholder that is null on the first page. */
export function idOrder(
  column: string,
  afterId: string,
  newestFirst = false,
): { beyond: string; order: string } {
  return {
    beyond: `(${afterId}::bigint IS NULL OR ${column} ${newestFirst ? '<' : '>'} ${afterId})`,
    order: newestFirst ? `${column} DESC` : column,
  };
}
