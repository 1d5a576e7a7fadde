import { Controller, Get, Header, HttpCode, Param, Post, Query } from '@nestjs/common';
import { ApiAcceptedResponse, ApiOperation, ApiProperty, ApiTags } from '@nestjs/swagger';
import { LedgerQueries } from '../../../ledger/index.js';
import { KeyName, Needs } from '../../../platform/http/api-keys.js';
import {
  ApiPage,
  cursorOf,
  idPaging,
  isRowId,
  OrderedPageQuery,
  type Page,
  pageJson,
} from '../../../platform/http/paging.js';
import { ChoiceParameter, TextParameter } from '../../../platform/http/parameters.js';
import { ApiProblems, Problem } from '../../../platform/http/problem.js';
import { DeliveryQueries, ReplayDelivery } from '../../application/delivery-queries.js';
import { MAX_KEY_LENGTH, type Status, STATUSES } from '../../domain/delivery.js';
import { deliveryJson, DeliveryView } from './delivery-view.js';

class DeliveriesQuery extends OrderedPageQuery {
  @TextParameter(MAX_KEY_LENGTH, 'Only those with this idempotency key.') key?: string;
  @TextParameter(MAX_KEY_LENGTH, 'Only those with this correlation id.') correlationId?: string;
  @ChoiceParameter(STATUSES, 'Only those with this status.') status?: Status;
}

class SourceNameView {
  @ApiProperty() source!: string;
}

@ApiTags('Webhooks')
@Controller('v1/webhooks')
export class DeliveriesController {
  constructor(
    private readonly queries: DeliveryQueries,
    private readonly replayDelivery: ReplayDelivery,
    private readonly ledger: LedgerQueries,
  ) {}

  @Get()
  @Needs('read')
  @ApiOperation({ summary: 'The sources that have a stored delivery' })
  @ApiPage(SourceNameView)
  async sources(): Promise<Page<SourceNameView>> {
    return { items: (await this.queries.sources()).map((source) => ({ source })), next: null };
  }

  @Get(':source/deliveries')
  @Needs('read')
  @Header('content-type', 'application/json; charset=utf-8')
  @ApiOperation({ summary: 'Stored deliveries, with their bodies and the entries that they led to' })
  @ApiPage(DeliveryView)
  async list(@Param('source') source: string, @Query() query: DeliveriesQuery): Promise<string> {
    const { items, more } = await this.queries.page(source, { ...query, ...idPaging(query) });
    return pageJson({
      items: await Promise.all(items.map((delivery) => deliveryJson(delivery, this.ledger))),
      next: more ? cursorOf(String(items.at(-1)?.id)) : null,
    });
  }

  @Post(':source/deliveries/:id/replay')
  @Needs('admin')
  @HttpCode(202)
  @ApiOperation({ summary: 'Map a delivery again, by the sources file as it is now' })
  @ApiAcceptedResponse({ description: 'Kafka has the request. The result shows in the delivery.' })
  @ApiProblems({ 404: 'No such delivery.', 409: 'It is mapped already.' })
  async replay(
    @Param('source') source: string,
    @Param('id') id: string,
    @KeyName() by: string,
  ): Promise<void> {
    const result = isRowId(id) ? await this.replayDelivery.replay(source, id, by) : 'unknown';
    if (result === 'unknown')
      throw new Problem(404, 'delivery_not_found', 'The source has no such delivery.');
    if (result === 'mapped') throw new Problem(409, 'already_mapped', 'Its events have been posted.');
  }
}
