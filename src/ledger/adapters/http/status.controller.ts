import { Controller, Get } from '@nestjs/common';
import { ApiOkResponse, ApiOperation, ApiProperty, ApiTags } from '@nestjs/swagger';
import { KEY_ROLES, Settings } from '../../../platform/config/settings.js';
import { KeyName, KeyRoleOf, Needs } from '../../../platform/http/api-keys.js';
import { DIGITS } from '../../../platform/http/source-view.js';
import { Positions } from '../../../platform/kafka/positions.js';
import { Progress } from '../../../platform/kafka/progress.js';
import { Quarantine } from '../../../platform/quarantine/quarantine.js';
import { LedgerQueries } from '../../application/ledger-queries.js';
import { ledgerSubscription } from '../../subscription.js';
import { partitionView, PartitionView } from './partition-view.js';

const COUNT = { type: 'integer', description: 'Above 2000 it may be up to a minute old.' } as const;

class KeyView {
  @ApiProperty() name!: string;
  @ApiProperty({ enum: KEY_ROLES }) role!: string;
}

class LostRangeView {
  @ApiProperty({ type: 'integer' }) partition!: number;
  @ApiProperty(DIGITS) firstOffset!: string;
  @ApiProperty(DIGITS) lastOffset!: string;
  @ApiProperty({ format: 'date-time' }) noticedAt!: string;
}

export class StatusView {
  @ApiProperty() topic!: string;
  @ApiProperty() groupId!: string;
  @ApiProperty({ ...DIGITS, description: 'Offsets not yet read, over all partitions.' }) lag!: string;
  @ApiProperty({ type: [PartitionView] }) partitions!: PartitionView[];
  @ApiProperty({ type: [LostRangeView], description: 'Offsets that Kafka deleted before they were read.' })
  lostRanges!: LostRangeView[];
  @ApiProperty(COUNT) openGaps!: number;
  @ApiProperty({ type: String, format: 'date-time', nullable: true }) oldestGapSince!: string | null;
  @ApiProperty(COUNT) quarantinedRecords!: number;
}

@ApiTags('Operations')
@Controller('v1')
export class StatusController {
  constructor(
    private readonly queries: LedgerQueries,
    private readonly progress: Progress,
    private readonly positions: Positions,
    private readonly quarantine: Quarantine,
    private readonly settings: Settings,
  ) {}

  @Get('key')
  @Needs('read')
  @ApiOperation({ summary: "The name and role of the caller's API key" })
  @ApiOkResponse({ type: KeyView })
  key(@KeyName() name: string, @KeyRoleOf() role: string): KeyView {
    return { name, role };
  }

  @Get('status')
  @Needs('read')
  @ApiOperation({ summary: 'How far the whole group has read, and what needs attention' })
  @ApiOkResponse({ type: StatusView })
  async status(): Promise<StatusView> {
    const subscription = ledgerSubscription(this.settings);
    const partitions = await this.progress.of(subscription);
    const [losses, gaps, quarantinedRecords] = await Promise.all([
      this.positions.losses(subscription.groupId, subscription.topic),
      this.queries.countGaps(),
      this.quarantine.count(subscription.topic),
    ]);
    return {
      ...subscription,
      lag: partitions.reduce((sum, { lag }) => sum + lag, 0n).toString(),
      partitions: partitions.map(partitionView),
      lostRanges: losses.map((loss) => ({
        partition: loss.partition,
        firstOffset: loss.first_offset,
        lastOffset: loss.last_offset,
        noticedAt: loss.noticed_at.toISOString(),
      })),
      openGaps: gaps.count,
      oldestGapSince: gaps.oldestSince?.toISOString() ?? null,
      quarantinedRecords,
    };
  }
}
