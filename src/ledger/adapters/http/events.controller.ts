import { Body, Controller, HttpCode, Post, Query, Res } from '@nestjs/common';
import {
  ApiAcceptedResponse,
  ApiBody,
  ApiOkResponse,
  ApiOperation,
  ApiProperty,
  ApiTags,
} from '@nestjs/swagger';
import type { FastifyReply } from 'fastify';
import { UnavailableError } from '../../../kernel/unavailable-error.js';
import { Needs } from '../../../platform/http/api-keys.js';
import { recordsInBody } from '../../../platform/http/json-body.js';
import { WaitParameter } from '../../../platform/http/parameters.js';
import { ApiProblems, Problem } from '../../../platform/http/problem.js';
import { ENDINGS } from '../../application/apply-batch.js';
import type { Publication } from '../../application/ledger-queries.js';
import { PublishEvents } from '../../application/publish-events.js';
import { WaitingReads } from '../../application/waiting-reads.js';
import { EVENT_SCHEMA } from './event-schema.js';

const MAX_EVENTS = 1_000;

class PublishQuery {
  @WaitParameter("Wait this long for each event's outcome.") waitMs?: number;
}

class AcceptedView {
  @ApiProperty({ type: 'integer' }) accepted!: number;
}

class OutcomeView {
  @ApiProperty() accountId!: string;
  @ApiProperty({ type: 'integer', nullable: true }) sequence!: number | null;
  @ApiProperty({ type: String, nullable: true }) eventId!: string | null;
  @ApiProperty({ enum: ENDINGS }) outcome!: string;
  @ApiProperty({ type: String, nullable: true }) reason!: string | null;
}

class OutcomesView {
  @ApiProperty({ type: [OutcomeView] }) items!: OutcomeView[];
}

@ApiTags('Events')
@Controller('v1/events')
export class EventsController {
  constructor(
    private readonly publishEvents: PublishEvents,
    private readonly waitingReads: WaitingReads,
  ) {}

  @Post()
  @Needs('write')
  @HttpCode(202)
  @ApiOperation({ summary: 'Publish one event, or an array of them' })
  @ApiBody({
    schema: {
      anyOf: [EVENT_SCHEMA, { type: 'array', items: EVENT_SCHEMA, minItems: 1, maxItems: MAX_EVENTS }],
    },
  })
  @ApiAcceptedResponse({ type: AcceptedView, description: 'Kafka has them all.' })
  @ApiOkResponse({
    type: OutcomesView,
    description: "The outcomes, in order. A duplicate gets its original's.",
  })
  @ApiProblems({ 413: 'The body is too large.' })
  async publish(
    @Body() body: Buffer | undefined,
    @Query() { waitMs }: PublishQuery,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<AcceptedView | OutcomesView> {
    const result = await this.publishEvents.publish(recordsInBody(body, MAX_EVENTS));
    if ('faults' in result) throw Problem.invalid('invalid_event', result.faults);

    const items = waitMs === undefined ? null : await this.outcomes(result.publications, waitMs);
    if (!items) return { accepted: result.publications.length };
    reply.status(200);
    return { items };
  }

  private async outcomes(
    publications: readonly Publication[],
    waitMs: number,
  ): Promise<OutcomeView[] | null> {
    // Kafka has the events whatever happens here, and 202 says so.
    const outcomes = await this.waitingReads.outcomes(publications, waitMs).catch((error: unknown) => {
      if (error instanceof UnavailableError) return null;
      throw error;
    });
    return (
      outcomes?.map((outcome, index) => {
        const { accountId, sequence, eventId } = (publications[index] as Publication).event;
        return { accountId, sequence, eventId, ...outcome };
      }) ?? null
    );
  }
}
