import { Body, Controller, HttpCode, Post, Query, Res } from '@nestjs/common';
import { ApiOkResponse, ApiOperation, ApiProperty, ApiTags } from '@nestjs/swagger';
import type { FastifyReply } from 'fastify';
import { Needs } from '../../../platform/http/api-keys.js';
import { WaitParameter } from '../../../platform/http/parameters.js';
import { Problem } from '../../../platform/http/problem.js';
import {
  type AcceptedView,
  ApiPublishes,
  recordsInBody,
  unlessUnavailable,
} from '../../../platform/http/publishing.js';
import { ENDINGS } from '../../application/apply-batch.js';
import type { Publication } from '../../application/ledger-queries.js';
import { PublishEvents } from '../../application/publish-events.js';
import { WaitingReads } from '../../application/waiting-reads.js';
import { EVENT_SCHEMA } from './event-schema.js';

class PublishQuery {
  @WaitParameter("Wait this long for each event's outcome.") waitMs?: number;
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
  @ApiPublishes(EVENT_SCHEMA)
  @ApiOkResponse({
    type: OutcomesView,
    description: "The outcomes, in order. A duplicate gets its original's.",
  })
  async publish(
    @Body() body: Buffer | undefined,
    @Query() { waitMs }: PublishQuery,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<AcceptedView | OutcomesView> {
    const result = await this.publishEvents.publish(recordsInBody(body));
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
    const outcomes = await unlessUnavailable(this.waitingReads.outcomes(publications, waitMs));
    return (
      outcomes?.map((outcome, index) => {
        const { accountId, sequence, eventId } = (publications[index] as Publication).event;
        return { accountId, sequence, eventId, ...outcome };
      }) ?? null
    );
  }
}
