import type { ServerResponse } from 'node:http';
import type { Socket } from 'node:net';
import type { FastifyInstance, FastifyRequest } from 'fastify';
import { UnavailableError } from '../../kernel/unavailable-error.js';

const MAX_OPEN_REQUESTS = 10_000;
const MAX_OPEN_BODY_BYTES = 64 * 2 ** 20;

/**
 * Refuses requests past a limit before their bodies are read, so that memory stays flat under a flood or while
 * a server behind this one is down. `admitSender` throws for a caller who may not use up the room for bodies.
 */
export function shedLoad(
  server: FastifyInstance,
  maxBodyBytes: number,
  admitSender: (request: FastifyRequest) => unknown,
): void {
  let openRequests = 0;
  let openBodyBytes = 0;

  server.addHook('preParsing', (request, reply, body, done) => {
    const isChunked = request.headers['transfer-encoding'] !== undefined;
    let bytes = Math.min(Number(request.headers['content-length'] ?? 0), maxBodyBytes);
    if (isChunked || bytes > 0) admitSender(request);
    if (openRequests >= MAX_OPEN_REQUESTS || openBodyBytes + bytes > MAX_OPEN_BODY_BYTES) throw overloaded();
    if (request.socket.destroyed) return;

    openRequests++;
    openBodyBytes += bytes;
    const count = ({ length }: Buffer): void => {
      bytes += length;
      openBodyBytes += length;
      if (openBodyBytes > MAX_OPEN_BODY_BYTES) body.emit('error', overloaded());
    };
    whenOver(request.socket, reply.raw, () => {
      body.off('data', count);
      openRequests--;
      openBodyBytes -= bytes;
    });
    // A body of undeclared length is counted as it comes.
    if (isChunked) body.on('data', count).on('error', () => body.off('data', count));
    done();
  });
}

const openOn = new WeakMap<Socket, Set<() => void>>();

/** Node never closes a pipelined response that was still queued when its socket died. */
function whenOver(socket: Socket, response: ServerResponse, release: () => void): void {
  const open = openOn.get(socket) ?? new Set();
  if (!openOn.has(socket)) {
    openOn.set(socket, open);
    socket.once('close', () => open.forEach((end) => end()));
  }
  const end = (): void => {
    if (open.delete(end)) release();
  };
  open.add(end);
  response.once('close', end);
}

function overloaded(): UnavailableError {
  return new UnavailableError('overloaded', 'Too many requests are under way.');
}
