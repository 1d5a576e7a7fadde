import { STATUS_CODES } from 'node:http';
import {
  applyDecorators,
  type ArgumentsHost,
  Catch,
  type ExceptionFilter,
  HttpException,
} from '@nestjs/common';
import {
  ApiExtraModels,
  ApiProperty,
  ApiPropertyOptional,
  ApiResponse,
  getSchemaPath,
} from '@nestjs/swagger';
import type { FastifyReply } from 'fastify';
import { describeFaults, type Fault } from '../../kernel/json-fields.js';
import { UnavailableError } from '../../kernel/unavailable-error.js';
import type { Logger } from '../observability/logger.js';

const PROBLEM_JSON = 'application/problem+json';
const FAULTS_IN_DETAIL = 5;
const CODES_BY_STATUS: Record<number, string> = { 404: 'not_found', 413: 'too_large', 414: 'too_large' };

class FieldError {
  @ApiPropertyOptional({ type: 'integer', description: 'Which event of the request, from 0.' })
  index?: number;
  @ApiProperty({ type: String, nullable: true }) field!: string | null;
  @ApiProperty() message!: string;
}

/** RFC 9457. */
class ProblemDocument {
  @ApiProperty() title!: string;
  @ApiProperty({ type: 'integer' }) status!: number;
  @ApiProperty({ description: 'Stable, for programs.' }) code!: string;
  @ApiProperty({ description: 'For people.' }) detail!: string;
  @ApiPropertyOptional({ type: [FieldError] }) errors?: readonly FieldError[];
}

export class Problem extends Error {
  constructor(
    readonly status: number,
    readonly code: string,
    detail: string,
    readonly errors?: readonly FieldError[],
  ) {
    super(detail);
  }

  static parameter(field: string, message: string): Problem {
    return Problem.invalid('invalid_request', [{ field, message }]);
  }

  static invalid(code: string, faults: readonly (Fault & { index?: number })[]): Problem {
    const more = faults.length > FAULTS_IN_DETAIL ? `; and ${faults.length - FAULTS_IN_DETAIL} more` : '';
    return new Problem(400, code, describeFaults(faults.slice(0, FAULTS_IN_DETAIL)) + more, faults);
  }
}

export function problemResponse(description: string): {
  description: string;
  content: Record<string, { schema: { $ref: string } }>;
} {
  return { description, content: { [PROBLEM_JSON]: { schema: { $ref: getSchemaPath(ProblemDocument) } } } };
}

/** Documents a route's problems, as descriptions by status. */
export function ApiProblems(problems: Record<number, string>): MethodDecorator & ClassDecorator {
  return applyDecorators(
    ApiExtraModels(ProblemDocument),
    ...Object.entries(problems).map(([status, description]) =>
      ApiResponse({ status: +status, ...problemResponse(description) }),
    ),
  );
}

@Catch()
export class ProblemFilter implements ExceptionFilter {
  constructor(private readonly logger: Logger) {}

  catch(error: unknown, host: ArgumentsHost): void {
    this.answer(error, host.switchToHttp().getResponse<FastifyReply>());
  }

  answer(error: unknown, reply: FastifyReply): void {
    const { status, code, message, errors } = this.problemOf(error);
    // Fastify hangs up on a body that it refuses, and a caller who is still sending would never read why.
    reply.removeHeader('connection');
    if (code === 'unauthorized') reply.header('www-authenticate', 'Bearer');
    if (status === 503) reply.header('retry-after', '1');
    const document: ProblemDocument = {
      title: String(STATUS_CODES[status]),
      status,
      code,
      detail: message,
      errors,
    };
    void reply.status(status).type(PROBLEM_JSON).send(document);
  }

  private problemOf(error: unknown): Problem {
    if (error instanceof Problem) return error;
    if (error instanceof UnavailableError) return new Problem(503, error.code, error.message);
    // Fastify's own refusals, such as a malformed URL, carry a statusCode.
    const status =
      error instanceof HttpException ? error.getStatus() : (error as { statusCode?: number }).statusCode;
    if (status !== undefined && status < 500) {
      return new Problem(status, CODES_BY_STATUS[status] ?? 'invalid_request', (error as Error).message);
    }
    this.logger.error({ err: error }, 'A request failed');
    return new Problem(500, 'internal_error', 'The request failed. The cause is in the log.');
  }
}
