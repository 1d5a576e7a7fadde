import { Controller, Post, Req, Res } from '@nestjs/common';
import { ApiBody, ApiOkResponse, ApiOperation, ApiParam, ApiTags } from '@nestjs/swagger';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { Counter, Registry } from 'prom-client';
import { Public } from '../../../platform/http/api-keys.js';
import { ApiProblems, Problem } from '../../../platform/http/problem.js';
import { ReceiveDelivery } from '../../application/receive-delivery.js';

const NO_BODY = Buffer.alloc(0);
/** Adyen's older settings want exactly this, and no other sender reads the answer. */
const ACCEPTED = '[accepted]';

@ApiTags('Webhooks')
@Controller('webhooks')
export class ReceiverController {
  private readonly requests: Counter<'source' | 'result'>;

  constructor(
    private readonly receiveDelivery: ReceiveDelivery,
    registry: Registry,
  ) {
    this.requests = new Counter({
      name: 'convoy_ledger_webhook_requests_total',
      help: 'Requests to known sources: accepted, repeat (answered from Redis), refused or unavailable.',
      labelNames: ['source', 'result'],
      registers: [registry],
    });
  }

  @Post(':source')
  @Public()
  @ApiOperation({ summary: "Take a provider's notification" })
  @ApiParam({ name: 'source', type: String, description: 'Its name in the sources file.' })
  @ApiBody({ schema: {}, required: false, description: 'Whatever the provider sends.' })
  @ApiOkResponse({
    description: 'Kafka has the delivery.',
    content: { 'text/plain': { schema: { type: 'string' } } },
  })
  @ApiProblems({
    400: 'The request is malformed.',
    401: 'The signature is missing, wrong or too old.',
    404: 'No such source.',
    503: 'Kafka did not acknowledge it. Send it again.',
  })
  async receive(
    @Req()
    {
      params: { source },
      headers,
      body = NO_BODY,
    }: FastifyRequest<{ Params: { source: string }; Body?: Buffer }>,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    const receipt = await this.receiveDelivery
      .receive(source, { headers, body }, Date.now())
      .catch((error: unknown) => {
        this.requests.inc({ source, result: 'unavailable' });
        throw error;
      });
    if (receipt === 'unknown_source')
      throw new Problem(404, 'unknown_source', 'The sources file has no such source.');
    this.requests.inc({ source, result: typeof receipt === 'string' ? receipt : 'refused' });
    if (typeof receipt !== 'string') throw new Problem(401, 'bad_signature', receipt.refusal);
    void reply.status(200).send(ACCEPTED);
  }
}
