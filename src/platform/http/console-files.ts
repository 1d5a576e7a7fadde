import { fileURLToPath } from 'node:url';
import fastifyStatic from '@fastify/static';
import type { FastifyInstance } from 'fastify';
import type { Settings } from '../config/settings.js';

const HEADERS = {
  'content-security-policy':
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
  'x-content-type-options': 'nosniff',
  'referrer-policy': 'no-referrer',
};

/** The console's files hold no data, so they need no key. Each gets a route, and other paths stay problems. */
export async function serveConsole(server: FastifyInstance, { ROLES }: Settings): Promise<void> {
  if (!ROLES.includes('api')) return;
  await server.register(fastifyStatic, {
    root: fileURLToPath(new URL('../../console', import.meta.url)),
    wildcard: false,
    decorateReply: false,
    setHeaders: (reply) => void reply.headers(HEADERS),
  });
}
