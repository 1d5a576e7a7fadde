import { Controller, Get, Header, Param, Query } from '@nestjs/common';
import { ApiOperation, ApiTags } from '@nestjs/swagger';
import { Needs } from '../../../platform/http/api-keys.js';
import {
  ApiPage,
  OrderedPageQuery,
  pageJson,
  pageOf,
  PageQuery,
  partsAfter,
} from '../../../platform/http/paging.js';
import { IdParameter } from '../../../platform/http/parameters.js';
import { ApiProblems } from '../../../platform/http/problem.js';
import { LedgerQueries, type RecordedEntry } from '../../application/ledger-queries.js';
import { EntryView, recordedEntryJson } from './entry-view.js';
import { knownAccount, UNKNOWN_ACCOUNT } from './known-account.js';

class EntriesQuery extends OrderedPageQuery {
  @IdParameter('Only the entry that owns this id.') eventId?: string;
}

class DriftQuery extends PageQuery {
  @IdParameter('Only entries of this account.') accountId?: string;
}

@ApiTags('Accounts')
@Controller('v1')
export class EntriesController {
  constructor(private readonly queries: LedgerQueries) {}

  @Get('accounts/:accountId/entries')
  @Needs('read')
  @Header('content-type', 'application/json; charset=utf-8')
  @ApiOperation({ summary: "An account's entries, in the order applied" })
  @ApiPage(EntryView)
  @ApiProblems({ 404: UNKNOWN_ACCOUNT })
  async entries(@Param('accountId') accountId: string, @Query() query: EntriesQuery): Promise<string> {
    const after = partsAfter(query, { sequence: 'integer', ordinal: 'integer' });
    const { eventId } = query;
    const find = async (limit: number): Promise<RecordedEntry[]> =>
      eventId === undefined
        ? this.queries.entries(accountId, after, limit, query.order === 'newest')
        : [await this.queries.entryFor({ accountId, sequence: null, eventId })].filter(
            (entry) => entry !== null,
          );
    const page = await pageOf(query, find, ({ sequence, ordinal }) => [sequence, ordinal], recordedEntryJson);
    if (page.items.length === 0) await knownAccount(this.queries, accountId);
    return pageJson(page);
  }

  @Get('drift')
  @Needs('read')
  @Header('content-type', 'application/json; charset=utf-8')
  @ApiOperation({
    summary: "Entries at which the difference from the source's own balance appears or changes",
  })
  @ApiPage(EntryView)
  async drift(@Query() query: DriftQuery): Promise<string> {
    const after = partsAfter(query, { accountId: 'id', sequence: 'integer', ordinal: 'integer' });
    const page = await pageOf(
      query,
      (limit) => this.queries.drift(query.accountId ?? null, after, limit),
      ({ event, sequence, ordinal }) => [event.accountId, sequence, ordinal],
      recordedEntryJson,
    );
    return pageJson(page);
  }
}
