import { Body, Controller, Get, HttpCode, Param, Post, Query, Res } from '@nestjs/common';
import { ApiOperation, ApiTags } from '@nestjs/swagger';
import type { FastifyReply } from 'fastify';
import { Settings } from '../../../platform/config/settings.js';
import { KeyName, Needs } from '../../../platform/http/api-keys.js';
import { ApiPage, OrderedPageQuery, type Page, pageById } from '../../../platform/http/paging.js';
import { IdParameter, WaitParameter } from '../../../platform/http/parameters.js';
import { ApiProblems, Problem } from '../../../platform/http/problem.js';
import { Quarantine } from '../../../platform/quarantine/quarantine.js';
import type { QuarantinedRecordRow } from '../../../platform/quarantine/quarantined-record-row.js';
import {
  type Answer,
  type QuarantinedRecord,
  RepairQueries,
  type Request,
  RequestRepairs,
} from '../../application/request-repairs.js';
import { knownRecord, UNKNOWN_RECORD } from './known-record.js';
import { QuarantineFilter, quarantinePage } from './quarantine-filter.js';
import {
  ApiOneRepair,
  ApiReason,
  DEFAULT_WAIT_MS,
  readBody,
  RepairQuery,
  RepairView,
  repairView,
  replyWith,
  WAIT_DESCRIPTION,
} from './repair-view.js';

type Action = 'retry' | 'dismiss';

const NOT_RETRYABLE = 'Only account events can be retried. Send a corrected record, and dismiss this one.';
const ONE_RECORD = {
  404: UNKNOWN_RECORD,
  409: 'It was resolved in another way, or the repair was refused.',
};

class RepairsQuery extends OrderedPageQuery {
  @IdParameter('Only those of this account.') accountId?: string;
}

class ManyQuery extends QuarantineFilter {
  @WaitParameter(WAIT_DESCRIPTION) waitMs: number = DEFAULT_WAIT_MS;
}

@ApiTags('Repairs')
@Controller('v1')
export class RepairsController {
  constructor(
    private readonly queries: RepairQueries,
    private readonly repairs: RequestRepairs,
    private readonly quarantine: Quarantine,
    private readonly settings: Settings,
  ) {}

  @Get('repairs')
  @Needs('read')
  @ApiOperation({ summary: 'Every repair, with who asked for it and why' })
  @ApiPage(RepairView)
  list(@Query() query: RepairsQuery): Promise<Page<RepairView>> {
    return pageById(
      query,
      (paging) => this.queries.list(query.accountId ?? null, paging),
      ({ position }) => position,
      repairView,
    );
  }

  @Post('quarantine/:id/retry')
  @ApiReason()
  @ApiOperation({ summary: 'Offer a quarantined account event to the ledger again' })
  @ApiOneRepair(ONE_RECORD)
  async retry(
    @Param('id') id: string,
    @Body() body: Buffer | undefined,
    @Query() { waitMs }: RepairQuery,
    @KeyName() by: string,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<RepairView> {
    return replyWith(await this.one('retry', id, { ...readBody(body), by, waitMs }), reply);
  }

  @Post('quarantine/:id/dismiss')
  @ApiReason()
  @ApiOperation({ summary: 'Mark a quarantined record as needing nothing more' })
  @ApiOneRepair(ONE_RECORD)
  async dismiss(
    @Param('id') id: string,
    @Body() body: Buffer | undefined,
    @Query() { waitMs }: RepairQuery,
    @KeyName() by: string,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<RepairView> {
    return replyWith(await this.one('dismiss', id, { ...readBody(body), by, waitMs }), reply);
  }

  @Post('quarantine/retry')
  @ApiReason()
  @HttpCode(200)
  @ApiOperation({ summary: 'Retry one page of the open records that match' })
  @ApiPage(RepairView)
  @ApiProblems({ 409: 'They are not account events.' })
  retryMany(
    @Body() body: Buffer | undefined,
    @Query() query: ManyQuery,
    @KeyName() by: string,
  ): Promise<Page<RepairView>> {
    if (query.stream !== 'accounts') throw new Problem(409, 'not_retryable', NOT_RETRYABLE);
    return this.many('retry', query, { ...readBody(body), by, waitMs: query.waitMs });
  }

  @Post('quarantine/dismiss')
  @ApiReason()
  @HttpCode(200)
  @ApiOperation({ summary: 'Dismiss one page of the open records that match' })
  @ApiPage(RepairView)
  dismissMany(
    @Body() body: Buffer | undefined,
    @Query() query: ManyQuery,
    @KeyName() by: string,
  ): Promise<Page<RepairView>> {
    return this.many('dismiss', query, { ...readBody(body), by, waitMs: query.waitMs });
  }

  private async one(action: Action, id: string, request: Request): Promise<Answer> {
    const row = await knownRecord(this.quarantine, id);
    const record = this.recordOf(row);
    if (action === 'retry' && !record.isAccountEvent) throw new Problem(409, 'not_retryable', NOT_RETRYABLE);
    const [answer] = row.resolution
      ? [await this.repairs.earlier(action, record.target)]
      : await this.repairs.resolve(action, [record], request);
    if (!answer) throw new Problem(409, 'already_resolved', `The record has been ${String(row.resolution)}.`);
    return answer;
  }

  private async many(action: Action, query: ManyQuery, request: Request): Promise<Page<RepairView>> {
    const { items, next } = await quarantinePage(this.quarantine, this.settings, query, 'open');
    const answers = await this.repairs.resolve(action, items.map(this.recordOf), request);
    return { items: answers.map(repairView), next };
  }

  private readonly recordOf = (row: QuarantinedRecordRow): QuarantinedRecord => {
    const { source_topic: topic, source_partition: partition } = row;
    const isAccountEvent = topic === this.settings.ACCOUNT_EVENTS_TOPIC;
    const target = {
      topic,
      partition,
      offset: BigInt(row.source_offset),
      digest: row.digest.toString('hex'),
    };
    return { target, isAccountEvent, accountId: isAccountEvent ? row.subject_id : null };
  };
}
