import { Controller, Get, Query } from '@nestjs/common';
import { ApiOperation, ApiProperty, ApiTags } from '@nestjs/swagger';
import { Settings } from '../../../platform/config/settings.js';
import { type Stream, STREAMS, subscriptionTo } from '../../../platform/config/streams.js';
import { Needs } from '../../../platform/http/api-keys.js';
import { ApiPage, type Page } from '../../../platform/http/paging.js';
import { ChoiceParameter } from '../../../platform/http/parameters.js';
import { Owners } from '../../../platform/kafka/owners.js';
import { Progress } from '../../../platform/kafka/progress.js';
import { type BusyAccount, BusyBoard } from '../../application/busy-accounts.js';
import { partitionView, PartitionView } from './partition-view.js';

class LanesQuery {
  @ChoiceParameter(STREAMS, 'Whose partitions; those of accounts unless given.') stream: Stream = 'accounts';
}

class BusyAccountView implements BusyAccount {
  @ApiProperty() accountId!: string;
  @ApiProperty() eventsPerSecond!: number;
}

class LaneView extends PartitionView {
  @ApiProperty({
    type: String,
    nullable: true,
    description: 'The host and process id of the instance that reads it.',
  })
  owner!: string | null;
  @ApiProperty({ type: [BusyAccountView], description: 'In the last seconds.' })
  hottestAccounts!: readonly BusyAccountView[];
}

@ApiTags('Operations')
@Controller('v1/lanes')
export class LanesController {
  constructor(
    private readonly progress: Progress,
    private readonly owners: Owners,
    private readonly board: BusyBoard,
    private readonly settings: Settings,
  ) {}

  @Get()
  @Needs('read')
  @ApiOperation({ summary: "A stream's partitions, each with its owner, lag and hottest accounts" })
  @ApiPage(LaneView)
  async lanes(@Query() { stream }: LanesQuery): Promise<Page<LaneView>> {
    const subscription = subscriptionTo(stream, this.settings);
    // A team that runs no webhooks or no risk engine need not have their topics.
    if (stream !== 'accounts' && (await this.owners.lacksTopic(subscription)))
      return { items: [], next: null };
    const [partitions, owners, busy] = await Promise.all([
      this.progress.of(subscription),
      this.owners.of(subscription),
      stream === 'accounts' ? this.board.recent() : undefined,
    ]);
    const items = partitions.map((progress) => ({
      ...partitionView(progress),
      owner: owners.get(progress.partition) ?? null,
      hottestAccounts: busy?.get(progress.partition) ?? [],
    }));
    return { items, next: null };
  }
}
