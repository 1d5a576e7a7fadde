import { hash } from 'node:crypto';
import {
  applyDecorators,
  type CanActivate,
  createParamDecorator,
  type ExecutionContext,
  SetMetadata,
} from '@nestjs/common';
import { ApiBearerAuth } from '@nestjs/swagger';
import type { FastifyRequest } from 'fastify';
import type { ApiKey, KeyRole } from '../config/settings.js';
import { ApiProblems, Problem } from './problem.js';

const NEEDED_ROLE = 'neededRole';

const GRANTS: Record<KeyRole, readonly KeyRole[]> = {
  metrics: ['metrics'],
  read: ['metrics', 'read'],
  write: ['metrics', 'read', 'write'],
  admin: ['metrics', 'read', 'write', 'admin'],
};

export function Needs(role: KeyRole): MethodDecorator {
  return applyDecorators(
    SetMetadata(NEEDED_ROLE, role),
    ApiBearerAuth(),
    ApiProblems({
      400: 'The request is not valid.',
      401: 'No known API key.',
      403: `The key lacks the ${role} role.`,
      503: 'A server is unavailable, or this one is overloaded. Trying again is safe.',
    }),
  );
}

export const Public = (): MethodDecorator => SetMetadata(NEEDED_ROLE, 'none');

type KeyedRequest = FastifyRequest & { apiKey?: ApiKey };

const keyOf = (context: ExecutionContext): ApiKey | undefined =>
  context.getArgByIndex<KeyedRequest>(0).apiKey;

export const KeyName = createParamDecorator((_, context) => keyOf(context)?.name);
export const KeyRoleOf = createParamDecorator((_, context) => keyOf(context)?.role);

export class ApiKeyGuard implements CanActivate {
  private readonly keys: ReadonlyMap<string, ApiKey>;

  constructor(keys: readonly ApiKey[]) {
    // Looked up by digest, the time that a comparison takes says nothing about a secret.
    this.keys = new Map(keys.map((key) => [hash('sha256', key.secret), key]));
  }

  canActivate(context: ExecutionContext): boolean {
    // A route that says nothing is closed to all but admins.
    const role =
      (Reflect.getMetadata(NEEDED_ROLE, context.getHandler()) as KeyRole | 'none' | undefined) ?? 'admin';
    if (role === 'none') return true;

    const request = context.getArgByIndex<KeyedRequest>(0);
    const key = (request.apiKey = this.identify(request));
    if (!GRANTS[key.role].includes(role)) {
      throw new Problem(
        403,
        'forbidden',
        `This needs the ${role} role; the key ${key.name} has ${key.role}.`,
      );
    }
    return true;
  }

  identify(request: FastifyRequest): ApiKey {
    const { authorization = '' } = request.headers;
    const key = this.keys.get(hash('sha256', /^bearer +(\S+)$/i.exec(authorization)?.[1] ?? ''));
    if (!key)
      throw new Problem(401, 'unauthorized', 'Send a known API key as "Authorization: Bearer SECRET".');
    return key;
  }
}
