import type { Readable } from 'node:stream';
import { type Dispatcher, Pool } from 'undici';
import { SECRETS } from '../../test/support/instance.js';

export const CONNECTIONS = 64;
const TIMEOUT_MS = 60_000;
/** The references are sent the key too, and ignore it. */
const HEADERS = { authorization: `Bearer ${SECRETS.write}` };
const JSON_HEADERS = { ...HEADERS, 'content-type': 'application/json' };

/** Kept connections, one request at a time on each. Any status but those expected fails the run. */
export class HttpClient implements AsyncDisposable {
  private readonly pool: Pool;

  constructor(url: string) {
    this.pool = new Pool(url, {
      connections: CONNECTIONS,
      headersTimeout: TIMEOUT_MS,
      bodyTimeout: TIMEOUT_MS,
    });
  }

  get<Body>(path: string, statuses: readonly number[] = [200]): Promise<Body> {
    return this.request({ method: 'GET', path, headers: HEADERS }, statuses);
  }

  /** For a body that is too large to keep. */
  async stream(path: string): Promise<Readable> {
    const { statusCode, body } = await this.pool.request({ method: 'GET', path, headers: HEADERS });
    if (statusCode !== 200) throw new Error(`GET ${path} gave ${statusCode}: ${await body.text()}`);
    return body;
  }

  post<Body>(path: string, body: object, status: number): Promise<Body> {
    return this.request({ method: 'POST', path, headers: JSON_HEADERS, body: JSON.stringify(body) }, [
      status,
    ]);
  }

  postText(path: string, body: string, headers: Record<string, string>): Promise<string> {
    return this.exchange({ method: 'POST', path, headers, body }, [200]);
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.pool.destroy();
  }

  private async request<Body>(
    options: Dispatcher.DispatchOptions,
    statuses: readonly number[],
  ): Promise<Body> {
    return JSON.parse(await this.exchange(options, statuses)) as Body;
  }

  /** `dispatch` makes no streams, which leaves more of the processor to the server. */
  private async exchange(options: Dispatcher.DispatchOptions, statuses: readonly number[]): Promise<string> {
    let status = 0;
    const chunks: Buffer[] = [];
    await new Promise((resolve, reject) => {
      this.pool.dispatch(options, {
        onRequestStart: () => undefined,
        onResponseStart: (_, statusCode) => (status = statusCode),
        onResponseData: (_, chunk) => chunks.push(chunk),
        onResponseEnd: resolve,
        onResponseError: (_, error) => reject(error),
      });
    });
    const text = (chunks.length === 1 ? chunks[0]! : Buffer.concat(chunks)).toString();
    if (!statuses.includes(status))
      throw new Error(`${options.method} ${options.path} gave ${status}: ${text}`);
    return text;
  }
}
