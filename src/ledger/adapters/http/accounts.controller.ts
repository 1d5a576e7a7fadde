import { Controller, Get, Header, Param, Query } from '@nestjs/common';
import { ApiOkResponse, ApiOperation, ApiTags } from '@nestjs/swagger';
import { type Currencies, knownCurrencies } from '../../../kernel/currencies.js';
import { isIdentifier } from '../../../kernel/json-fields.js';
import { Settings } from '../../../platform/config/settings.js';
import { Needs } from '../../../platform/http/api-keys.js';
import { ApiPage, keyAfter, type Page, pageOf, PageQuery } from '../../../platform/http/paging.js';
import {
  IdListParameter,
  IdParameter,
  IntegerParameter,
  WaitParameter,
} from '../../../platform/http/parameters.js';
import { ApiProblems, Problem } from '../../../platform/http/problem.js';
import { type AccountSummary, LedgerQueries, type RecordedEntry } from '../../application/ledger-queries.js';
import { WaitingReads } from '../../application/waiting-reads.js';
import { AccountGapView, BalanceView, balanceView, gapView } from './balance-view.js';
import { entryJson, EntryView } from './entry-view.js';

const UNKNOWN_ACCOUNT = 'No valid event has named this account.';

class BalanceQuery {
  @IntegerParameter(0, Number.MAX_SAFE_INTEGER, 'Wait until this number is applied.') minSequence?: number;
  @WaitParameter('How long to wait for `minSequence`; 2000 unless given.') waitMs: number = 2000;
}

class BalancesQuery {
  @IdListParameter(100, 'Accounts that are unknown are left out.') accountId!: string[];
}

class EntriesQuery extends PageQuery {
  @IdParameter('Only the entry that owns this id.') eventId?: string;
}

@ApiTags('Accounts')
@Controller('v1')
export class AccountsController {
  private readonly currencies: Currencies;

  constructor(
    private readonly queries: LedgerQueries,
    private readonly waitingReads: WaitingReads,
    settings: Settings,
  ) {
    this.currencies = knownCurrencies(settings.EXTRA_CURRENCIES);
  }

  @Get('accounts/:accountId/balance')
  @Needs('read')
  @ApiOperation({ summary: "One account's balance" })
  @ApiOkResponse({ type: BalanceView })
  @ApiProblems({ 404: UNKNOWN_ACCOUNT, 409: '`minSequence` was not applied in time.' })
  async balance(@Param('accountId') accountId: string, @Query() query: BalanceQuery): Promise<BalanceView> {
    const { minSequence, waitMs } = query;
    if (minSequence === undefined) return this.present(await this.account(accountId));
    const account = await this.waitingReads.accountAt(accountId, minSequence, waitMs);
    if (!account)
      throw new Problem(409, 'sequence_not_reached', `Sequence ${minSequence} has not been applied yet.`);
    return this.present(account);
  }

  @Get('balances')
  @Needs('read')
  @ApiOperation({ summary: 'Several balances, as of one moment' })
  @ApiPage(BalanceView)
  async balances(@Query() query: BalancesQuery): Promise<Page<BalanceView>> {
    const accounts = await this.queries.accountsWithIds([...new Set(query.accountId)]);
    return { items: accounts.filter((account) => account !== null).map(this.present), next: null };
  }

  @Get('accounts')
  @Needs('read')
  @ApiOperation({ summary: 'All accounts, in order of id' })
  @ApiPage(BalanceView)
  accounts(@Query() query: PageQuery): Promise<Page<BalanceView>> {
    const after = keyAfter(query, isIdentifier);
    return pageOf(query, (limit) => this.queries.accounts(after, limit), idOf, this.present);
  }

  @Get('gaps')
  @Needs('read')
  @ApiOperation({ summary: 'Accounts that wait for a missing number' })
  @ApiPage(AccountGapView)
  gaps(@Query() query: PageQuery): Promise<Page<Partial<AccountGapView>>> {
    const after = keyAfter(query, isIdentifier);
    return pageOf(
      query,
      (limit) => this.queries.gaps(after, limit),
      idOf,
      (account) => ({ accountId: account.accountId, ...gapView(account) }),
    );
  }

  @Get('accounts/:accountId/entries')
  @Needs('read')
  @Header('content-type', 'application/json; charset=utf-8')
  @ApiOperation({ summary: "An account's entries, in the order applied" })
  @ApiPage(EntryView)
  @ApiProblems({ 404: UNKNOWN_ACCOUNT })
  async entries(@Param('accountId') accountId: string, @Query() query: EntriesQuery): Promise<string> {
    const [sequence, ordinal] = keyAfter(query, (key) => /^\d{1,16}\.\d{1,16}$/.test(key))?.split('.') ?? [];
    const after = sequence === undefined ? null : { sequence: Number(sequence), ordinal: Number(ordinal) };
    const find = (limit: number): Promise<RecordedEntry[]> =>
      query.eventId === undefined
        ? this.queries.entries(accountId, after, limit)
        : this.queries.entriesOwning(accountId, query.eventId);
    const { items, next } = await pageOf(
      query,
      find,
      (entry) => `${entry.sequence}.${entry.ordinal}`,
      entryJson,
    );
    if (items.length === 0) await this.account(accountId);
    return `{"items":[${items.join(',')}],"next":${JSON.stringify(next)}}`;
  }

  private async account(accountId: string): Promise<AccountSummary> {
    const account = await this.queries.account(accountId);
    if (!account) throw new Problem(404, 'account_not_found', UNKNOWN_ACCOUNT);
    return account;
  }

  private readonly present = (account: AccountSummary): BalanceView => balanceView(account, this.currencies);
}

function idOf({ accountId }: AccountSummary): string {
  return accountId;
}
