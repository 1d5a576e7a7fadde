import { once } from 'node:events';
import { Readable } from 'node:stream';
import type { FastifyReply } from 'fastify';

/** A reader who has stopped must not keep a database connection. */
const STALL_LIMIT_MS = 60_000;

/**
 * Sends text as fast as the caller reads it, and ends once `chunks` is no longer in use. A failure on the way
 * cuts the connection, so that no client takes a part for the whole.
 */
export async function streamReply(
  reply: FastifyReply,
  mediaType: string,
  chunks: AsyncIterable<string>,
): Promise<void> {
  if (reply.request.socket.destroyed) return;
  const body = Readable.from(chunks, { objectMode: false });
  reply.raw.setTimeout(STALL_LIMIT_MS, () => body.destroy(new Error('The download has stalled')));
  void reply.type(`${mediaType}; charset=utf-8`).send(body);
  await once(body, 'close').catch(() => undefined);
}
