import { Controller, Get, Param, Query } from '@nestjs/common';
import { ApiOkResponse, ApiOperation, ApiTags } from '@nestjs/swagger';
import { type Currencies, knownCurrencies } from '../../../kernel/currencies.js';
import { isIdentifier } from '../../../kernel/json-fields.js';
import { Settings } from '../../../platform/config/settings.js';
import { Needs } from '../../../platform/http/api-keys.js';
import { ApiPage, keyAfter, type Page, pageOf, PageQuery } from '../../../platform/http/paging.js';
import {
  IdListParameter,
  IntegerParameter,
  TimeParameter,
  WaitParameter,
} from '../../../platform/http/parameters.js';
import { ApiProblems, Problem } from '../../../platform/http/problem.js';
import { type AccountSummary, LedgerQueries } from '../../application/ledger-queries.js';
import { PastBalances } from '../../application/past-balances.js';
import { WaitingReads } from '../../application/waiting-reads.js';
import { BalanceView, balanceView, pastBalanceView } from './balance-view.js';
import { knownAccount, UNKNOWN_ACCOUNT } from './known-account.js';

const AT = 'Give the sum of what was posted with an `occurredAt` up to this time.';
const RECORDED_BEFORE = 'With `at`: leave out what was recorded from this time on.';

class BalanceQuery {
  @IntegerParameter(0, Number.MAX_SAFE_INTEGER, 'Wait until this number is applied.') minSequence?: number;
  @WaitParameter('How long to wait for `minSequence`; 2000 unless given.') waitMs: number = 2000;
  @IntegerParameter(0, Number.MAX_SAFE_INTEGER, 'Give the balance after this number. Not with `at`.')
  atSequence?: number;
  @TimeParameter(AT) at?: number;
  @TimeParameter(RECORDED_BEFORE) recordedBefore?: number;
}

class BalancesQuery {
  @IdListParameter(100, 'Accounts that are unknown are left out.') accountId!: string[];
}

class AccountsQuery extends PageQuery {
  @TimeParameter(AT) at?: number;
  @TimeParameter(RECORDED_BEFORE) recordedBefore?: number;
}

type Moment = Pick<BalanceQuery, 'at' | 'atSequence' | 'recordedBefore'>;

@ApiTags('Accounts')
@Controller('v1')
export class AccountsController {
  private readonly currencies: Currencies;

  constructor(
    private readonly queries: LedgerQueries,
    private readonly waitingReads: WaitingReads,
    private readonly past: PastBalances,
    settings: Settings,
  ) {
    this.currencies = knownCurrencies(settings.EXTRA_CURRENCIES);
  }

  @Get('accounts/:accountId/balance')
  @Needs('read')
  @ApiOperation({ summary: "One account's balance, now or in the past" })
  @ApiOkResponse({ type: BalanceView })
  @ApiProblems({
    404: `${UNKNOWN_ACCOUNT} Or \`atSequence\` is below the number of its open.`,
    409: '`minSequence` or `atSequence` has not been applied.',
  })
  async balance(@Param('accountId') accountId: string, @Query() query: BalanceQuery): Promise<BalanceView> {
    const { minSequence, waitMs, at, atSequence } = query;
    checkMoment(query);
    const account =
      minSequence === undefined
        ? await knownAccount(this.queries, accountId)
        : ((await this.waitingReads.accountAt(accountId, minSequence, waitMs)) ?? notReached(minSequence));
    if (atSequence !== undefined) return this.presentAtSequence(account, atSequence);
    if (at === undefined) return this.present(account);
    return (await this.presentAt([account], at, query))[0] as BalanceView;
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
  async accounts(@Query() query: AccountsQuery): Promise<Page<BalanceView>> {
    checkMoment(query);
    const after = keyAfter(query, isIdentifier);
    const find = (limit: number): Promise<AccountSummary[]> => this.queries.accounts(after, limit);
    const { items, next } = await pageOf(query, find, idOf, (account) => account);
    return {
      items: query.at === undefined ? items.map(this.present) : await this.presentAt(items, query.at, query),
      next,
    };
  }

  private readonly present = (account: AccountSummary): BalanceView => balanceView(account, this.currencies);

  private async presentAt(
    accounts: readonly AccountSummary[],
    atMs: number,
    { recordedBefore = Infinity }: Moment,
  ): Promise<BalanceView[]> {
    const balances = await this.past.at(accounts.map(idOf), atMs, recordedBefore);
    return accounts.map((account, index) =>
      pastBalanceView(account, balances[index] as bigint, this.currencies),
    );
  }

  private async presentAtSequence(account: AccountSummary, sequence: number): Promise<BalanceView> {
    const { accountId, openedSequence } = account;
    if (sequence > account.sequence) notReached(sequence);
    if (sequence < (openedSequence ?? 0)) {
      throw new Problem(404, 'before_open', `The account's history begins at ${String(openedSequence)}.`);
    }
    const entry = await this.queries.entryFor({ accountId, sequence, eventId: null });
    return { ...pastBalanceView(account, entry?.balanceAfterMinor ?? 0n, this.currencies), sequence };
  }
}

function checkMoment({ at, atSequence, recordedBefore }: Moment): void {
  if (at !== undefined && atSequence !== undefined)
    throw Problem.parameter('at', 'cannot go with atSequence');
  if (at === undefined && recordedBefore !== undefined) throw Problem.parameter('recordedBefore', 'needs at');
}

function notReached(sequence: number): never {
  throw new Problem(409, 'sequence_not_reached', `Sequence ${sequence} has not been applied yet.`);
}

function idOf({ accountId }: AccountSummary): string {
  return accountId;
}
