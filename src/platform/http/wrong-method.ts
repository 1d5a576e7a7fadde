import type { FastifyInstance } from 'fastify';
import { Problem } from './problem.js';

/** Fastify would answer 404, as if the path did not exist. */
export function refuseWrongMethods(server: FastifyInstance): void {
  server.addHook('onRequest', ({ is404, url }, reply, done) => {
    if (!is404) return done();
    const takes = (method: string): boolean => Boolean(server.findRoute({ method, url }));
    const allow = server.supportedMethods.filter(takes).join(', ');
    if (allow === '') return done();
    reply.header('allow', allow);
    done(new Problem(405, 'method_not_allowed', `This path takes ${allow}.`));
  });
}
