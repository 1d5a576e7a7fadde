import { type FileHandle, open } from 'node:fs/promises';
import { pipeline } from 'node:stream';
import { DecodeStream } from 'encoding-sniffer';
import { messageOf, UserError } from '../../kernel/user-error.js';
import { countLineEnds, type Text } from './rows.js';
import { append, openScratchFile } from './scratch-file.js';

const CHUNK_BYTES = 64 * 1024;
const HEAD_LENGTH = 64 * 1024;
/** The longest byte-order mark. Nothing else in the file may choose its encoding. */
const MARK_BYTES = 3;

/** A file that can be read twice: the named one, or a copy of a pipe. */
export async function openInput(path: string): Promise<FileHandle> {
  try {
    if (path === '-') return await copyOf(process.stdin);
    const file = await open(path);
    return (await file.stat()).isFile() ? file : await copyOf(file.createReadStream());
  } catch (error) {
    throw error instanceof UserError ? error : new UserError(`Cannot read ${path}: ${messageOf(error)}`);
  }
}

async function copyOf(stream: AsyncIterable<Buffer>): Promise<FileHandle> {
  const copy = await openScratchFile();
  for await (const chunk of stream) append(copy, chunk);
  return copy;
}

export async function textOf(
  file: FileHandle,
  encoding: string | undefined,
  onRead: (bytes: number) => void,
): Promise<Text> {
  async function* pieces(): AsyncGenerator<string> {
    const decoder = new DecodeStream({
      userEncoding: encoding,
      defaultEncoding: 'utf-8',
      maxBytes: MARK_BYTES,
    });
    let line = 1;
    let endedInReturn = false;
    for await (const raw of pipeline(
      chunksOf(file, onRead),
      decoder,
      () => undefined,
    ) as AsyncIterable<string>) {
      const piece = (endedInReturn ? raw.replace(/^\n/, '') : raw).replace(/\r\n?/g, '\n');
      endedInReturn = raw.endsWith('\r');
      // Ids are compared exactly, so a guessed letter could send money to another account.
      const damage = piece.search(/[\0\ufffd]/);
      if (damage >= 0) {
        throw new UserError(
          `Line ${line + countLineEnds(piece.slice(0, damage))} is not ${encoding ?? 'UTF-8'} text, or has a letter ` +
            'that was already lost (U+FFFD). Mend the line or, if the whole file was saved in another encoding, ' +
            'name that, as in --encoding windows-1252.',
        );
      }
      line += countLineEnds(piece);
      yield piece;
    }
  }
  let head = '';
  for await (const piece of pieces()) if ((head += piece).length >= HEAD_LENGTH) break;
  return { head, pieces };
}

async function* chunksOf(file: FileHandle, onRead: (bytes: number) => void): AsyncGenerator<Buffer> {
  for (let position = 0; ;) {
    const { buffer, bytesRead } = await file.read(Buffer.allocUnsafe(CHUNK_BYTES), 0, CHUNK_BYTES, position);
    if (bytesRead === 0) return;
    position += bytesRead;
    onRead(position);
    yield buffer.subarray(0, bytesRead);
  }
}
