import { Controller, Get, Param, Query } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import { ApiOkResponse, ApiOperation, ApiProperty, ApiTags } from '@nestjs/swagger';
import type { FastifyInstance } from 'fastify';
import { Settings } from '../../../platform/config/settings.js';
import { Needs } from '../../../platform/http/api-keys.js';
import { ApiPage, type Page } from '../../../platform/http/paging.js';
import { ChoiceParameter } from '../../../platform/http/parameters.js';
import { ApiProblems } from '../../../platform/http/problem.js';
import { DIGITS, SourceView } from '../../../platform/http/source-view.js';
import { Quarantine } from '../../../platform/quarantine/quarantine.js';
import {
  type QuarantinedRecordRow,
  RESOLUTIONS,
} from '../../../platform/quarantine/quarantined-record-row.js';
import { knownRecord, UNKNOWN_RECORD } from './known-record.js';
import { QUARANTINE_REASONS, QuarantineFilter, quarantinePage } from './quarantine-filter.js';

class QuarantineQuery extends QuarantineFilter {
  @ChoiceParameter(['open', 'resolved'], 'The open ones unless given.') status: 'open' | 'resolved' = 'open';
}

class QuarantinedView {
  @ApiProperty(DIGITS) id!: string;
  @ApiProperty({ enum: QUARANTINE_REASONS }) reason!: string;
  @ApiProperty() detail!: string;
  @ApiProperty() source!: SourceView;
  @ApiProperty({ type: String, nullable: true, description: 'In the risk stream, the user.' }) accountId!:
    string | null;
  @ApiProperty({ type: String, nullable: true }) keyBase64!: string | null;
  @ApiProperty({ type: String, nullable: true }) valueBase64!: string | null;
  @ApiProperty({ format: 'date-time' }) quarantinedAt!: string;
  @ApiProperty({ type: String, nullable: true, enum: [...RESOLUTIONS, null] }) resolution!: string | null;
}

@ApiTags('Repairs')
@Controller('v1/quarantine')
export class QuarantineController {
  constructor(
    private readonly quarantine: Quarantine,
    private readonly settings: Settings,
    { httpAdapter }: HttpAdapterHost,
  ) {
    // "retry" and "dismiss" are paths of their own, not ids. The pattern is Fastify's, so it stays out of OpenAPI.
    httpAdapter.getInstance<FastifyInstance>().addHook('onRoute', (route) => {
      if (route.url === '/v1/quarantine/:id') route.url += '((?!retry$|dismiss$).+)';
    });
  }

  @Get()
  @Needs('read')
  @ApiOperation({ summary: 'Records that were invalid, or contradicted an earlier one' })
  @ApiPage(QuarantinedView)
  async list(@Query() query: QuarantineQuery): Promise<Page<QuarantinedView>> {
    const { items: rows, next } = await quarantinePage(this.quarantine, this.settings, query, query.status);
    return { items: rows.map(quarantinedView), next };
  }

  @Get(':id')
  @Needs('read')
  @ApiOperation({ summary: 'One quarantined record of any stream, open or resolved' })
  @ApiOkResponse({ type: QuarantinedView, description: 'The record.' })
  @ApiProblems({ 404: UNKNOWN_RECORD })
  async one(@Param('id') id: string): Promise<QuarantinedView> {
    return quarantinedView(await knownRecord(this.quarantine, id));
  }
}

function quarantinedView(row: QuarantinedRecordRow): QuarantinedView {
  return {
    id: row.id,
    reason: row.reason,
    detail: row.detail,
    source: { topic: row.source_topic, partition: row.source_partition, offset: row.source_offset },
    accountId: row.subject_id,
    keyBase64: row.key?.toString('base64') ?? null,
    valueBase64: row.value?.toString('base64') ?? null,
    quarantinedAt: row.quarantined_at.toISOString(),
    resolution: row.resolution,
  };
}
