import type { INestApplication } from '@nestjs/common';
import { DocumentBuilder, type OpenAPIObject, SwaggerModule } from '@nestjs/swagger';
import { VERSION } from '../version.js';
import { ID_TEXT } from './field-schemas.js';
import { problemResponse } from './problem.js';

/** Fastify refuses these before any route is asked. */
const BODY_PROBLEMS = {
  413: problemResponse('The body is too large.'),
  415: problemResponse('The Content-Type is malformed.'),
};

export function serveOpenApi(app: INestApplication): void {
  const about = new DocumentBuilder()
    .setTitle('convoy-ledger')
    .setDescription('Exact balances from a stream of account events. Amounts and offsets are strings.')
    .setVersion(VERSION)
    .addBearerAuth({ type: 'http', scheme: 'bearer', bearerFormat: undefined })
    .build();
  SwaggerModule.setup('docs', app, () => withCommonRules(SwaggerModule.createDocument(app, about)), {
    jsonDocumentUrl: 'openapi.json',
    raw: ['json'],
    customSiteTitle: 'convoy-ledger API',
    swaggerOptions: { validatorUrl: null },
  });
}

/** Adds what the server and `ParametersPipe` check for every route. */
function withCommonRules(document: OpenAPIObject): OpenAPIObject {
  for (const { get, post } of Object.values(document.paths)) {
    if (post) Object.assign(post.responses, BODY_PROBLEMS);
    for (const parameter of [get, post].flatMap((operation) => operation?.parameters ?? [])) {
      if ('in' in parameter && parameter.in === 'path' && isAnyText(parameter.schema))
        parameter.schema = ID_TEXT;
    }
  }
  return document;
}

function isAnyText(schema: object = {}): boolean {
  return Object.entries(schema).every(([word, value]) => word === 'type' && value === 'string');
}
