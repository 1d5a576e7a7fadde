import { Controller, Get, Query } from '@nestjs/common';
import { ApiOperation, ApiProperty, ApiTags } from '@nestjs/swagger';
import { Settings } from '../../../platform/config/settings.js';
import { type Stream, STREAMS, topicOfStream } from '../../../platform/config/streams.js';
import { Needs } from '../../../platform/http/api-keys.js';
import { ApiPage, cursorOf, isRowId, keyAfter, type Page, PageQuery } from '../../../platform/http/paging.js';
import { ChoiceParameter, IdParameter } from '../../../platform/http/parameters.js';
import { DIGITS, SourceView } from '../../../platform/http/source-view.js';
import { Quarantine } from '../../../platform/quarantine/quarantine.js';
import { REFUSAL_REASONS } from '../../domain/account.js';

class QuarantineQuery extends PageQuery {
  @ChoiceParameter(STREAMS, 'Whose records; those of accounts unless given.') stream: Stream = 'accounts';
  @IdParameter('Only records that name this account or, in the risk stream, this user.') accountId?: string;
}

class QuarantinedView {
  @ApiProperty(DIGITS) id!: string;
  @ApiProperty({ enum: ['invalid', ...REFUSAL_REASONS] }) reason!: string;
  @ApiProperty() detail!: string;
  @ApiProperty() source!: SourceView;
  @ApiProperty({ type: String, nullable: true, description: 'In the risk stream, the user.' }) accountId!:
    string | null;
  @ApiProperty({ type: String, nullable: true }) keyBase64!: string | null;
  @ApiProperty({ type: String, nullable: true }) valueBase64!: string | null;
  @ApiProperty({ format: 'date-time' }) quarantinedAt!: string;
}

@ApiTags('Operations')
@Controller('v1/quarantine')
export class QuarantineController {
  constructor(
    private readonly quarantine: Quarantine,
    private readonly settings: Settings,
  ) {}

  @Get()
  @Needs('read')
  @ApiOperation({ summary: 'Records that were invalid, or contradicted an earlier one' })
  @ApiPage(QuarantinedView)
  async list(@Query() query: QuarantineQuery): Promise<Page<QuarantinedView>> {
    const { rows, more } = await this.quarantine.page(topicOfStream(this.settings, query.stream), {
      afterId: keyAfter(query, isRowId),
      subjectId: query.accountId ?? null,
      limit: query.limit,
    });
    const items = rows.map((row) => ({
      id: row.id,
      reason: row.reason,
      detail: row.detail,
      source: { topic: row.source_topic, partition: row.source_partition, offset: row.source_offset },
      accountId: row.subject_id,
      keyBase64: row.key?.toString('base64') ?? null,
      valueBase64: row.value?.toString('base64') ?? null,
      quarantinedAt: row.quarantined_at.toISOString(),
    }));
    return { items, next: more ? cursorOf(String(items.at(-1)?.id)) : null };
  }
}
