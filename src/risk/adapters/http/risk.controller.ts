import { Body, Controller, Get, HttpCode, Param, Post, Query, Res } from '@nestjs/common';
import { ApiOkResponse, ApiOperation, ApiProperty, ApiTags } from '@nestjs/swagger';
import type { FastifyReply } from 'fastify';
import type { IdPaging } from '../../../kernel/id-paging.js';
import { describeFaults } from '../../../kernel/json-fields.js';
import { ChangeSignal } from '../../../platform/change-signal.js';
import { Needs } from '../../../platform/http/api-keys.js';
import { ApiPage, OrderedPageQuery, type Page, pageById } from '../../../platform/http/paging.js';
import { ChoiceParameter, WaitParameter } from '../../../platform/http/parameters.js';
import { ApiProblems, Problem } from '../../../platform/http/problem.js';
import {
  type AcceptedView,
  ApiPublishes,
  recordsInBody,
  unlessUnavailable,
} from '../../../platform/http/publishing.js';
import { publicDecision } from '../../application/decision.js';
import { RiskQueries, type StoredDecision } from '../../application/risk-queries.js';
import { SubmitEvents } from '../../application/submit-events.js';
import { type Action, ACTIONS } from '../../domain/rule.js';
import { DecisionView } from './decision-view.js';
import { RISK_EVENT_SCHEMA } from './risk-event-schema.js';

class SubmitQuery {
  @WaitParameter("Wait this long for each event's decision.") waitMs?: number;
}

class FlaggedQuery extends OrderedPageQuery {
  @ChoiceParameter(ACTIONS, 'Only these.') decision?: Action;
}

class DecisionsView {
  @ApiProperty({ type: [DecisionView] }) items!: DecisionView[];
}

@ApiTags('Risk')
@Controller('v1/risk')
export class RiskController {
  constructor(
    private readonly submitEvents: SubmitEvents,
    private readonly queries: RiskQueries,
    private readonly changes: ChangeSignal,
  ) {}

  @Post('events')
  @Needs('write')
  @HttpCode(202)
  @ApiOperation({ summary: 'Publish one risk event, or an array of them' })
  @ApiPublishes(RISK_EVENT_SCHEMA)
  @ApiOkResponse({
    type: DecisionsView,
    description: "The decisions, in order. A duplicate gets its original's.",
  })
  @ApiProblems({ 409: 'An eventId belongs to another event.' })
  async submit(
    @Body() body: Buffer | undefined,
    @Query() { waitMs }: SubmitQuery,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<AcceptedView | DecisionsView> {
    const submissions = await this.submitEvents.submit(recordsInBody(body));
    if ('faults' in submissions) throw Problem.invalid('invalid_event', submissions.faults);

    const look = (): ReturnType<SubmitEvents['decisions']> => this.submitEvents.decisions(submissions);
    const found = waitMs === undefined ? null : await unlessUnavailable(this.changes.waitFor(look, waitMs));
    if (!found) return { accepted: submissions.length };
    if ('faults' in found)
      throw new Problem(409, 'conflict', describeFaults(found.faults.slice(0, 1)), found.faults);
    reply.status(200);
    return { items: found.map(publicDecision) };
  }

  @Get('users/:userId/decisions')
  @Needs('read')
  @ApiOperation({ summary: "A user's decisions, in the order that the events were read" })
  @ApiPage(DecisionView)
  ofUser(@Param('userId') userId: string, @Query() query: OrderedPageQuery): Promise<Page<DecisionView>> {
    return decisionsPage(query, (paging) => this.queries.ofUser(userId, paging));
  }

  @Get('decisions')
  @Needs('read')
  @ApiOperation({ summary: 'The reviews and blocks of all users' })
  @ApiPage(DecisionView)
  flagged(@Query() query: FlaggedQuery): Promise<Page<DecisionView>> {
    return decisionsPage(query, (paging) => this.queries.flagged(query.decision, paging));
  }
}

function decisionsPage(
  query: OrderedPageQuery,
  find: (paging: IdPaging) => Promise<StoredDecision[]>,
): Promise<Page<DecisionView>> {
  return pageById(query, find, ({ id }) => id, publicDecision);
}
