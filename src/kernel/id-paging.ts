/** One page of a list that is ordered by row id. `afterId` is null for the first. */
export interface IdPaging {
  readonly afterId: string | null;
  readonly newestFirst: boolean;
  readonly limit: number;
}
