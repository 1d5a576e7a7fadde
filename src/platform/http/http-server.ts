import type { DynamicModule } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { FastifyAdapter, type NestFastifyApplication } from '@nestjs/platform-fastify';
import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import { Registry } from 'prom-client';
import { type ApiKey, Settings } from '../config/settings.js';
import { type Logger, nestLogger } from '../observability/logger.js';
import { ApiKeyGuard } from './api-keys.js';
import { serveConsole } from './console-files.js';
import { shedLoad } from './load-shedding.js';
import { serveOpenApi } from './openapi.js';
import { ParametersPipe } from './parameters.js';
import { ProblemFilter } from './problem.js';
import { measureRequests } from './request-metrics.js';
import { refuseWrongMethods } from './wrong-method.js';

const MAX_BODY_BYTES = 8 * 2 ** 20;
/** Room for a query with 100 of the longest ids, whose characters may take 12 bytes each once encoded. */
const MAX_HEADER_BYTES = 192 * 1024;

/** Routes that take a body from callers with no API key. */
export interface KeylessRoutes {
  readonly prefix: string;
  readonly maxBodyBytes: number;
}

export async function createHttpApplication(
  root: DynamicModule,
  keys: readonly ApiKey[],
  keyless: KeylessRoutes,
  logger: Logger,
): Promise<NestFastifyApplication> {
  const problems = new ProblemFilter(logger);
  const adapter = new FastifyAdapter({
    bodyLimit: MAX_BODY_BYTES,
    requestTimeout: 60_000,
    http: { maxHeaderSize: MAX_HEADER_BYTES },
    routerOptions: { maxParamLength: MAX_HEADER_BYTES },
    frameworkErrors: (error: Error, _request: unknown, reply: unknown) =>
      problems.answer(error, reply as FastifyReply),
  });
  const server = adapter.getInstance<FastifyInstance>();
  // Bodies stay bytes: a JSON parser would round their numbers.
  server.removeAllContentTypeParsers();
  server.addContentTypeParser('*', { parseAs: 'buffer' }, (_request, body, done) => done(null, body));
  const guard = new ApiKeyGuard(keys);
  server.addHook('onRoute', (route) => {
    if (route.url.startsWith(keyless.prefix)) route.bodyLimit = keyless.maxBodyBytes;
  });
  const isKeyless = ({ url }: FastifyRequest): boolean => url.startsWith(keyless.prefix);
  shedLoad(server, MAX_BODY_BYTES, (request) => guard.identify(request), isKeyless);
  refuseWrongMethods(server);

  const app = await NestFactory.create<NestFastifyApplication>(root, adapter, {
    logger: nestLogger(logger),
    bodyParser: false,
    abortOnError: false,
  });
  measureRequests(server, app.get(Registry));
  app.useGlobalFilters(problems).useGlobalGuards(guard).useGlobalPipes(new ParametersPipe());
  serveOpenApi(app);
  await serveConsole(server, app.get(Settings));
  return app;
}
