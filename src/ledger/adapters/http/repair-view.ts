import { applyDecorators } from '@nestjs/common';
import { ApiAcceptedResponse, ApiBody, ApiOkResponse, ApiProperty } from '@nestjs/swagger';
import type { FastifyReply } from 'fastify';
import { JsonFields } from '../../../kernel/json-fields.js';
import { Needs } from '../../../platform/http/api-keys.js';
import { WaitParameter } from '../../../platform/http/parameters.js';
import { ApiProblems, Problem } from '../../../platform/http/problem.js';
import { sourceView, SourceView } from '../../../platform/http/source-view.js';
import type { Answer } from '../../application/request-repairs.js';
import { MAX_REASON_LENGTH, REPAIR_ACTIONS } from '../../domain/repair.js';

const TEXT = { type: String, nullable: true };
const REASON = {
  type: 'string',
  pattern: '^\\s*[^\\s\\x00][^\\x00]*$',
  maxLength: MAX_REASON_LENGTH,
  description: 'Kept with the name of the key.',
};

export const WAIT_DESCRIPTION = 'How long to wait for the outcome; 5000 unless given.';
export const DEFAULT_WAIT_MS = 5_000;

export class RepairQuery {
  @WaitParameter(WAIT_DESCRIPTION) waitMs: number = DEFAULT_WAIT_MS;
}

export class RepairView {
  @ApiProperty() id!: string;
  @ApiProperty({ enum: REPAIR_ACTIONS }) action!: string;
  @ApiProperty(TEXT) accountId!: string | null;
  @ApiProperty({ type: 'integer', nullable: true }) sequence!: number | null;
  @ApiProperty({ type: SourceView, nullable: true, description: 'The record that it mends.' })
  target!: SourceView | null;
  @ApiProperty({ ...TEXT, description: 'A dismissed parked event, as JSON text.' }) event!: string | null;
  @ApiProperty({ description: 'The name of the API key.' }) by!: string;
  @ApiProperty() reason!: string;
  @ApiProperty({ format: 'date-time' }) requestedAt!: string;
  @ApiProperty({ enum: ['applied', 'needless', 'refused', 'pending'] }) outcome!: string;
  @ApiProperty({ ...TEXT, description: 'Why it was not applied; or how a retried event ended.' }) detail!:
    string | null;
}

export function repairView(answer: Answer): RepairView {
  const { repair, outcome } = answer;
  const { id, action, accountId, by, reason } = repair;
  return {
    id,
    action,
    accountId,
    sequence: 'sequence' in repair ? repair.sequence : null,
    target: 'target' in repair ? sourceView(repair.target) : null,
    event: 'event' in repair ? repair.event : null,
    by,
    reason,
    requestedAt: new Date('source' in answer ? answer.source.timestampMs : Date.now()).toISOString(),
    outcome,
    detail: 'detail' in answer ? answer.detail : null,
  };
}

export function ApiReason(
  more: Record<string, object> = {},
  optional: Record<string, object> = {},
): MethodDecorator {
  const properties = { ...more, reason: REASON };
  return applyDecorators(
    Needs('admin'),
    ApiBody({
      schema: {
        type: 'object',
        required: Object.keys(properties),
        properties: { ...properties, ...optional },
      },
    }),
  );
}

export function ApiOneRepair(problems: Record<number, string>): MethodDecorator {
  return applyDecorators(
    ApiOkResponse({ type: RepairView, description: 'It is done. A repeated request gets the first one.' }),
    ApiAcceptedResponse({
      type: RepairView,
      description: 'Kafka has it, and the ledger has not come to it yet.',
    }),
    ApiProblems(problems),
  );
}

export function replyWith(answer: Answer, reply: FastifyReply): RepairView {
  if (answer.outcome === 'refused')
    throw new Problem(409, 'repair_refused', `Refused, because ${String(answer.detail)}.`);
  reply.status(answer.outcome === 'pending' ? 202 : 200);
  return repairView(answer);
}

/** The body's `reason`, and whatever `readMore` takes from it. */
export function readBody<More = object>(
  body: Buffer | undefined,
  readMore?: (fields: JsonFields) => More,
): More & { reason: string } {
  const fields = JsonFields.of(body ?? null);
  if (typeof fields === 'string')
    throw new Problem(400, 'invalid_request', `The body ${fields}; send {"reason":"…"}.`);
  const reason = fields.text('reason', MAX_REASON_LENGTH);
  if (fields.faults.length === 0 && !reason?.trim()) fields.reject('reason', 'is required');
  const more = readMore?.(fields) as More;
  if (fields.faults.length > 0) throw Problem.invalid('invalid_request', fields.faults);
  return { ...more, reason: reason as string };
}
