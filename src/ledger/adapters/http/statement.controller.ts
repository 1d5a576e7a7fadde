import { Controller, Get, Headers, Param, Query, Res } from '@nestjs/common';
import {
  ApiExtraModels,
  ApiHeader,
  ApiOkResponse,
  ApiOperation,
  ApiTags,
  getSchemaPath,
} from '@nestjs/swagger';
import type { FastifyReply } from 'fastify';
import { type Currencies, knownCurrencies } from '../../../kernel/currencies.js';
import { Settings } from '../../../platform/config/settings.js';
import { Needs } from '../../../platform/http/api-keys.js';
import { ChoiceParameter, TimeParameter } from '../../../platform/http/parameters.js';
import { ApiProblems, Problem } from '../../../platform/http/problem.js';
import { streamReply } from '../../../platform/http/stream-reply.js';
import { LedgerQueries } from '../../application/ledger-queries.js';
import { PastBalances } from '../../application/past-balances.js';
import { knownAccount, UNKNOWN_ACCOUNT } from './known-account.js';
import { statementCsv, statementJson, StatementView } from './statement-formats.js';

class StatementQuery {
  @TimeParameter('The first `occurredAt` included; the beginning unless given.') from?: number;
  @TimeParameter('The first `occurredAt` left out; the end unless given. Not before `from`.') to?: number;
  @TimeParameter('Leave out what was recorded from this time on.') recordedBefore?: number;
  @ChoiceParameter(['json', 'csv'], 'json, unless given or the request accepts text/csv.') format?: string;
}

@ApiTags('Accounts')
@Controller('v1/accounts/:accountId/statement')
export class StatementController {
  private readonly currencies: Currencies;

  constructor(
    private readonly queries: LedgerQueries,
    private readonly past: PastBalances,
    settings: Settings,
  ) {
    this.currencies = knownCurrencies(settings.EXTRA_CURRENCIES);
  }

  @Get()
  @Needs('read')
  @ApiOperation({ summary: "An account's movements in a period, between its opening and closing balances" })
  @ApiHeader({ name: 'accept', required: false })
  @ApiExtraModels(StatementView)
  @ApiOkResponse({
    description: 'The whole statement, streamed.',
    content: {
      'application/json': { schema: { $ref: getSchemaPath(StatementView) } },
      'text/csv': { schema: { type: 'string' } },
    },
  })
  @ApiProblems({ 404: UNKNOWN_ACCOUNT })
  async statement(
    @Param('accountId') accountId: string,
    @Query() query: StatementQuery,
    @Headers('accept') accept: string | undefined,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    const { from = -Infinity, to = Infinity, recordedBefore = Infinity } = query;
    if (to < from) throw Problem.parameter('to', 'must not be before from');
    const isCsv = query.format ? query.format === 'csv' : /^\s*text\/csv/i.test(accept ?? '');
    const period = { fromMs: from, toMs: to, recordedBeforeMs: recordedBefore };

    await this.past.statement(accountId, period, async (statement) => {
      // Read after the statement's moment, so that the currency of any line is known.
      const { currency } = await knownAccount(this.queries, accountId);
      const heading = {
        accountId,
        currency,
        from: iso(from),
        to: iso(to),
        recordedBefore: iso(recordedBefore),
      };
      if (!isCsv) return streamReply(reply, 'application/json', statementJson(heading, statement));
      const decimals = currency === null ? 0 : this.currencies.get(currency);
      reply.header('content-disposition', 'attachment; filename="statement.csv"');
      return streamReply(reply, 'text/csv', statementCsv(heading, statement, decimals));
    });
  }
}

function iso(ms: number): string | null {
  return Number.isFinite(ms) ? new Date(ms).toISOString() : null;
}
