import { Controller, Get, Header } from '@nestjs/common';
import { ApiOkResponse, ApiOperation, ApiProperty, ApiTags } from '@nestjs/swagger';
import { Registry } from 'prom-client';
import { Needs, Public } from '../http/api-keys.js';
import { ApiProblems, Problem } from '../http/problem.js';
import { Readiness } from './readiness.js';

class HealthView {
  @ApiProperty({ enum: ['ok'] }) status!: 'ok';
}

@ApiTags('Operations')
@Controller()
export class HealthController {
  constructor(
    private readonly readiness: Readiness,
    private readonly registry: Registry,
  ) {}

  @Get('health/live')
  @Public()
  @ApiOperation({ summary: 'Whether the process runs' })
  @ApiOkResponse({ type: HealthView })
  live(): HealthView {
    return { status: 'ok' };
  }

  @Get('health/ready')
  @Public()
  @ApiOperation({ summary: "Whether this instance's roles can do their work" })
  @ApiOkResponse({ type: HealthView })
  @ApiProblems({ 503: 'They cannot; `detail` says why.' })
  async ready(): Promise<HealthView> {
    const troubles = await this.readiness.troubles();
    if (troubles.length > 0) throw new Problem(503, 'not_ready', troubles.join('; '));
    return { status: 'ok' };
  }

  @Get('metrics')
  @Needs('metrics')
  @Header('content-type', Registry.PROMETHEUS_CONTENT_TYPE)
  @ApiOperation({ summary: 'Metrics for Prometheus' })
  @ApiOkResponse({
    description: 'The text format.',
    content: { 'text/plain': { schema: { type: 'string' } } },
  })
  metrics(): Promise<string> {
    return this.registry.metrics();
  }
}
