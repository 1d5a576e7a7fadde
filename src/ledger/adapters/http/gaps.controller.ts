import { Body, Controller, Get, Param, Post, Query, Res } from '@nestjs/common';
import { ApiOperation, ApiParam, ApiProperty, ApiTags, PickType } from '@nestjs/swagger';
import type { FastifyReply } from 'fastify';
import { isIdentifier } from '../../../kernel/json-fields.js';
import { KeyName, Needs } from '../../../platform/http/api-keys.js';
import { wholeForms } from '../../../platform/http/field-schemas.js';
import {
  ApiPage,
  keyAfter,
  type Page,
  pageOf,
  PageQuery,
  partsAfter,
} from '../../../platform/http/paging.js';
import { ApiProblems, Problem } from '../../../platform/http/problem.js';
import { DIGITS, sourceView } from '../../../platform/http/source-view.js';
import { LedgerQueries } from '../../application/ledger-queries.js';
import { RequestRepairs } from '../../application/request-repairs.js';
import { type Arrival, occurredAtMsOf } from '../../domain/account-event.js';
import { gapView, GapView } from './balance-view.js';
import { EntryView } from './entry-view.js';
import { knownAccount, UNKNOWN_ACCOUNT } from './known-account.js';
import { ApiOneRepair, ApiReason, readBody, RepairQuery, type RepairView, replyWith } from './repair-view.js';
import { readShownSource, SHOWN_SOURCE } from './shown-source.js';

const MAX_SEQUENCE = BigInt(Number.MAX_SAFE_INTEGER);

class CauseView {
  @ApiProperty(DIGITS) id!: string;
  @ApiProperty() reason!: string;
  @ApiProperty() detail!: string;
}

class AccountGapView extends GapView {
  @ApiProperty() accountId!: string;
  @ApiProperty({
    type: CauseView,
    nullable: true,
    description: 'A quarantined record that may be the missing event.',
  })
  probableCause!: CauseView | null;
}

class ParkedView extends PickType(EntryView, [
  'sequence',
  'type',
  'amountMinor',
  'currency',
  'holdId',
  'reverses',
  'reversesEventId',
  'eventId',
  'occurredAt',
  'reference',
  'source',
]) {}

@ApiTags('Repairs')
@Controller('v1')
export class GapsController {
  constructor(
    private readonly queries: LedgerQueries,
    private readonly repairs: RequestRepairs,
  ) {}

  @Get('gaps')
  @Needs('read')
  @ApiOperation({ summary: 'Accounts that wait for a missing number' })
  @ApiPage(AccountGapView)
  async gaps(@Query() query: PageQuery): Promise<Page<Partial<AccountGapView>>> {
    const after = keyAfter(query, isIdentifier);
    const { items, next } = await pageOf(
      query,
      (limit) => this.queries.gaps(after, limit),
      ({ accountId }) => accountId,
      (account) => account,
    );
    const causes = await this.queries.probableCauses(items);
    return {
      items: items.map((account, index) => ({
        accountId: account.accountId,
        ...gapView(account),
        probableCause: causes[index],
      })),
      next,
    };
  }

  @Get('accounts/:accountId/parked')
  @Needs('read')
  @ApiOperation({ summary: "An account's events that wait behind a gap" })
  @ApiPage(ParkedView)
  @ApiProblems({ 404: UNKNOWN_ACCOUNT })
  async parked(@Param('accountId') accountId: string, @Query() query: PageQuery): Promise<Page<ParkedView>> {
    const after = partsAfter(query, { sequence: 'integer' })?.sequence ?? 0;
    await knownAccount(this.queries, accountId);
    return pageOf(
      query,
      (limit) => this.queries.parked(accountId, after, limit),
      ({ event }) => [event.sequence as number],
      parkedView,
    );
  }

  @Post('accounts/:accountId/gap/skip')
  @ApiReason({
    sequence: { anyOf: wholeForms(1n, MAX_SEQUENCE), description: 'The number that is missing.' },
  })
  @ApiOperation({ summary: 'Give up on the missing number, and apply what waits behind it' })
  @ApiOneRepair({ 404: UNKNOWN_ACCOUNT, 409: 'That is not the missing number.' })
  async skip(
    @Param('accountId') accountId: string,
    @Body() body: Buffer | undefined,
    @Query() { waitMs }: RepairQuery,
    @KeyName() by: string,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<RepairView> {
    const { sequence, reason } = readBody(body, (fields) => {
      fields.require('sequence');
      return { sequence: Number(fields.integer('sequence', 1n, MAX_SEQUENCE, 'a whole number from 1')) };
    });
    const answer = await this.repairs.skip(accountId, sequence, { by, reason, waitMs });
    if (answer) return replyWith(answer, reply);
    const gap = gapView(await knownAccount(this.queries, accountId));
    const detail = gap ? `The missing number is ${gap.missingSequence}.` : 'The account has no gap.';
    throw new Problem(409, 'not_the_missing_sequence', detail);
  }

  @Post('accounts/:accountId/parked/:sequence/dismiss')
  @ApiReason({}, { source: SHOWN_SOURCE })
  @ApiParam({ name: 'sequence', schema: { type: 'integer', minimum: 1, maximum: Number.MAX_SAFE_INTEGER } })
  @ApiOperation({ summary: 'Set a parked event aside, and free its number' })
  @ApiOneRepair({
    404: 'No such event is parked.',
    409: 'It has been applied meanwhile, or another event has its number.',
  })
  async dismiss(
    @Param('accountId') accountId: string,
    @Param('sequence') sequence: string,
    @Body() body: Buffer | undefined,
    @Query() { waitMs }: RepairQuery,
    @KeyName() by: string,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<RepairView> {
    if (!/^[1-9]\d*$/.test(sequence) || BigInt(sequence) > MAX_SEQUENCE)
      throw Problem.parameter('sequence', 'must be a whole number from 1');
    const { shown, reason } = readBody(body, (fields) => ({ shown: readShownSource(fields) }));
    const answer = await this.repairs.dismissParked(accountId, Number(sequence), shown, {
      by,
      reason,
      waitMs,
    });
    if (answer === 'another_event')
      throw new Problem(
        409,
        'another_event_parked',
        'Another event is now parked under that number. Nothing was dismissed.',
      );
    if (!answer) throw new Problem(404, 'not_parked', 'The account has no parked event with that number.');
    return replyWith(answer, reply);
  }
}

function parkedView(arrival: Arrival): ParkedView {
  const { sequence, type, amountMinor, currency, holdId, reverses, reversesEventId, eventId, reference } =
    arrival.event;
  return {
    sequence,
    type,
    amountMinor: amountMinor?.toString() ?? null,
    currency,
    holdId,
    reverses,
    reversesEventId,
    eventId,
    occurredAt: new Date(occurredAtMsOf(arrival)).toISOString(),
    reference,
    source: sourceView(arrival.source),
  };
}
