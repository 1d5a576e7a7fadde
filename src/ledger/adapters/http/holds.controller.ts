import { Controller, Get, Param, Query } from '@nestjs/common';
import { ApiOperation, ApiProperty, ApiTags } from '@nestjs/swagger';
import { isIdentifier } from '../../../kernel/json-fields.js';
import { Needs } from '../../../platform/http/api-keys.js';
import {
  ApiPage,
  keyAfter,
  type Page,
  pageOf,
  PageQuery,
  partsAfter,
} from '../../../platform/http/paging.js';
import { TimeParameter } from '../../../platform/http/parameters.js';
import { ApiProblems } from '../../../platform/http/problem.js';
import { DIGITS } from '../../../platform/http/source-view.js';
import { type HoldSummary, LedgerQueries } from '../../application/ledger-queries.js';
import { knownAccount, UNKNOWN_ACCOUNT } from './known-account.js';

class OldHoldsQuery extends PageQuery {
  @TimeParameter('Only holds with an `occurredAt` before this time.') before?: number;
}

class HoldView {
  @ApiProperty() accountId!: string;
  @ApiProperty() holdId!: string;
  @ApiProperty() currency!: string;
  @ApiProperty({ ...DIGITS, description: 'What was reserved.' }) amountMinor!: string;
  @ApiProperty({ ...DIGITS, description: 'What is still held.' }) remainingMinor!: string;
  @ApiProperty({ format: 'date-time' }) occurredAt!: string;
}

@ApiTags('Accounts')
@Controller('v1')
export class HoldsController {
  constructor(private readonly queries: LedgerQueries) {}

  @Get('accounts/:accountId/holds')
  @Needs('read')
  @ApiOperation({ summary: "An account's open holds, in order of id" })
  @ApiPage(HoldView)
  @ApiProblems({ 404: UNKNOWN_ACCOUNT })
  async ofAccount(@Param('accountId') accountId: string, @Query() query: PageQuery): Promise<Page<HoldView>> {
    const after = keyAfter(query, isIdentifier);
    const find = (limit: number): Promise<HoldSummary[]> => this.queries.holdsOf(accountId, after, limit);
    const page = await pageOf(query, find, ({ holdId }) => holdId, holdView);
    if (page.items.length === 0) await knownAccount(this.queries, accountId);
    return page;
  }

  @Get('holds')
  @Needs('read')
  @ApiOperation({ summary: 'The open holds of all accounts, oldest first' })
  @ApiPage(HoldView)
  oldest(@Query() query: OldHoldsQuery): Promise<Page<HoldView>> {
    const after = partsAfter(query, { occurredAtMs: 'integer', accountId: 'id', holdId: 'id' });
    return pageOf(
      query,
      (limit) => this.queries.holdsBefore(query.before ?? Infinity, after, limit),
      ({ occurredAtMs, accountId, holdId }) => [occurredAtMs, accountId, holdId],
      holdView,
    );
  }
}

function holdView(hold: HoldSummary): HoldView {
  return {
    accountId: hold.accountId,
    holdId: hold.holdId,
    currency: hold.currency,
    amountMinor: hold.amountMinor.toString(),
    remainingMinor: hold.remainingMinor.toString(),
    occurredAt: new Date(hold.occurredAtMs).toISOString(),
  };
}
