import type { FastifyInstance } from 'fastify';
import { UnavailableError } from '../../kernel/unavailable-error.js';

const MAX_OPEN_REQUESTS = 10_000;
const MAX_OPEN_BODY_BYTES = 64 * 2 ** 20;

/** Refuses requests at once past a limit, so that memory stays flat while a server behind this one is down. */
export function shedLoad(server: FastifyInstance): void {
  let openRequests = 0;
  let openBodyBytes = 0;

  server.addHook('preHandler', (request, reply, done) => {
    const bytes = request.body instanceof Buffer ? request.body.length : 0;
    if (openRequests >= MAX_OPEN_REQUESTS || openBodyBytes + bytes > MAX_OPEN_BODY_BYTES) {
      return done(new UnavailableError('overloaded', 'Too many requests are under way.'));
    }
    if (reply.raw.closed) return done();
    openRequests++;
    openBodyBytes += bytes;
    reply.raw.once('close', () => {
      openRequests--;
      openBodyBytes -= bytes;
    });
    done();
  });
}
