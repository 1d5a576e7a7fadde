import { existsSync, readFileSync } from 'node:fs';
import type { IncomingMessage } from 'node:http';
import { join } from 'node:path';
import { parseEnv } from 'node:util';
import { messageOf, UserError } from '../kernel/user-error.js';
import type { Environment } from '../platform/config/load-settings.js';

/** Longer than the longest `waitMs` and the wait for Kafka together. */
const TIMEOUT_MS = 60_000;
const PASSING_STATUSES = [429, 502, 503, 504];

/** A refusal by the API or, with no status, a failure to reach it. */
export class ApiError extends UserError {
  constructor(
    message: string,
    readonly status?: number,
    readonly code?: string,
  ) {
    super(printable(message));
  }

  get mayPass(): boolean {
    return this.status === undefined || PASSING_STATUSES.includes(this.status);
  }
}

/** Keeps text from a file or a server from steering the terminal. */
export function printable(text: string): string {
  return text.replace(
    /[\p{Cc}\p{Bidi_Control}]/gu,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

/** The process's variables over those of `.env`, without the libraries that check the service's settings. */
export function clientEnvironment(): Environment {
  return { ...(existsSync('.env') ? parseEnv(readFileSync('.env', 'utf8')) : {}), ...process.env };
}

/** The REST API, for the commands that are its clients. */
export class ApiClient {
  private constructor(
    readonly url: string,
    private readonly secret: string,
  ) {}

  static from({ LEDGER_URL, LEDGER_API_KEY, PORT, DATA_DIR }: Environment): ApiClient {
    const local = `http://127.0.0.1:${PORT || 3000}`;
    const url = LEDGER_URL
      ? baseUrl(LEDGER_URL, 'LEDGER_URL must be an http:// or https:// URL with no user name or query.')
      : baseUrl(local, 'PORT must be a whole number from 0 to 65535.');
    const isLocal = !LEDGER_URL || [local, local.replace('127.0.0.1', 'localhost')].includes(url);
    if (!LEDGER_API_KEY && !isLocal)
      throw new UserError(`Set LEDGER_API_KEY: the local stack's key is not sent to ${url}.`);

    const secret = LEDGER_API_KEY?.trim() || localSecret(join(DATA_DIR || '.data', 'api-key'));
    if (!/^[!-~]+$/.test(secret)) throw new UserError('The API key must be ASCII, with no spaces.');
    return new ApiClient(url, secret);
  }

  get<Body>(path: string): Promise<Body> {
    return this.json(path);
  }

  post<Body>(path: string, json: Uint8Array | string): Promise<Body> {
    return this.json(path, json);
  }

  /** The text of a successful answer, as it arrives. */
  async *download(path: string): AsyncGenerator<string> {
    const response = await this.request(path);
    try {
      yield* response as AsyncIterable<string>;
    } catch (error) {
      throw new ApiError(`The answer from ${this.url} was cut short (${messageOf(error)}).`);
    }
  }

  private async json<Body>(path: string, body?: Uint8Array | string): Promise<Body> {
    const response = await this.request(path, body);
    const text = await textOf(response).catch(this.unreachable);
    try {
      return JSON.parse(text) as Body;
    } catch {
      throw new ApiError(`${this.url} did not answer with JSON. Check LEDGER_URL.`, response.statusCode);
    }
  }

  /** A successful response, whose body is still to be read. */
  private async request(path: string, body?: Uint8Array | string): Promise<IncomingMessage> {
    const response = await this.send(path, body).catch(this.unreachable);
    const status = response.statusCode as number;
    if (status < 300) return response;

    const problem = await textOf(response)
      .then((text) => JSON.parse(text) as { code?: string; detail?: string } | null)
      .catch(() => null);
    const cause = problem?.code ? `${problem.code}: ${String(problem.detail)}` : response.statusMessage;
    const advice = status === 401 ? ' Check LEDGER_API_KEY.' : '';
    throw new ApiError(`${this.url} answered ${status} ${String(cause)}${advice}`, status, problem?.code);
  }

  private send(path: string, body?: Uint8Array | string): Promise<IncomingMessage> {
    const base = new URL(this.url);
    // Loading fetch would take as long as all the rest of a command, and importing these modules can load it.
    const { request } =
      base.protocol === 'https:'
        ? process.getBuiltinModule('node:https')
        : process.getBuiltinModule('node:http');
    const options = {
      method: body === undefined ? 'GET' : 'POST',
      // Apart from the URL, which would drop the account ids "." and "..".
      path: base.pathname.replace(/\/$/, '') + path,
      headers: { authorization: `Bearer ${this.secret}`, 'content-type': 'application/json' },
      timeout: TIMEOUT_MS,
    };
    return new Promise((resolve, reject) => {
      const sent = request(base, options, (response) => resolve(response.setEncoding('utf8')));
      sent.on('timeout', () => sent.destroy(new Error(`silent for ${TIMEOUT_MS / 1000} s`)));
      sent.on('error', reject).end(body);
    });
  }

  private readonly unreachable = (error: unknown): never => {
    throw new ApiError(
      `No answer from ${this.url} (${messageOf(error)}). Start the service, or set LEDGER_URL.`,
    );
  };
}

async function textOf(response: AsyncIterable<string>): Promise<string> {
  let text = '';
  for await (const piece of response) text += piece;
  return text;
}

function baseUrl(text: string, fault: string): string {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (!url || !/^https?:$/.test(url.protocol) || url.href !== url.origin + url.pathname)
    throw new UserError(fault);
  return url.href.replace(/\/+$/, '');
}

function localSecret(file: string): string {
  try {
    return readFileSync(file, 'utf8').trim();
  } catch (error) {
    throw new UserError(
      `Set LEDGER_API_KEY, or run this where the local stack keeps its key (${messageOf(error)}).`,
    );
  }
}
