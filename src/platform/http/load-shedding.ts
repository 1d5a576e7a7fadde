import type { ServerResponse } from 'node:http';
import type { Socket } from 'node:net';
import type { FastifyInstance, FastifyRequest } from 'fastify';
import { UnavailableError } from '../../kernel/unavailable-error.js';

const MAX_OPEN_REQUESTS = 10_000;
const MAX_OPEN_BODY_BYTES = 64 * 2 ** 20;

/**
 * Refuses requests past a limit before their bodies are read, so that memory stays flat under a flood or while
 * a server behind this one is down. `admitSender` throws for a caller who may not use up the room for bodies.
 * Requests that `isKeyless` have a room of their own, since anyone can fill that.
 */
export function shedLoad(
  server: FastifyInstance,
  maxBodyBytes: number,
  admitSender: (request: FastifyRequest) => unknown,
  isKeyless: (request: FastifyRequest) => boolean,
): void {
  const keyedRoom = { requests: 0, bytes: 0 };
  const keylessRoom = { requests: 0, bytes: 0 };

  server.addHook('preParsing', (request, reply, body, done) => {
    const room = isKeyless(request) ? keylessRoom : keyedRoom;
    // A body is counted as it comes if its length is not declared, or is declared by a stranger.
    const isCounted = room === keylessRoom || request.headers['transfer-encoding'] !== undefined;
    let bytes = isCounted ? 0 : Math.min(Number(request.headers['content-length'] ?? 0), maxBodyBytes);
    if (room === keyedRoom && (isCounted || bytes > 0)) admitSender(request);
    if (room.requests >= MAX_OPEN_REQUESTS || room.bytes + bytes > MAX_OPEN_BODY_BYTES) throw overloaded();
    if (request.socket.destroyed) return;

    room.requests++;
    room.bytes += bytes;
    const count = ({ length }: Buffer): void => {
      bytes += length;
      room.bytes += length;
      if (room.bytes > MAX_OPEN_BODY_BYTES) body.emit('error', overloaded());
    };
    whenOver(request.socket, reply.raw, () => {
      body.off('data', count);
      room.requests--;
      room.bytes -= bytes;
    });
    if (isCounted) body.on('data', count).on('error', () => body.off('data', count));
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
