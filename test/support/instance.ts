import { Cli, type RunOptions, type Variables } from './cli.js';
import { eventually } from './wait.js';

export const SECRETS = {
  admin: 'admin-secret-for-the-tests-only',
  write: 'write-secret-for-the-tests-only',
  read: 'read-secret-for-the-tests-only',
  metrics: 'metrics-secret-for-the-tests-only',
};

/** One `serve` process, and its REST API. */
export class Instance extends Cli {
  url = '';

  constructor(variables: Variables, options?: RunOptions) {
    const API_KEYS = Object.entries(SECRETS)
      .map(([role, secret]) => `${role}-key:${role}:${secret}`)
      .join();
    super(['serve'], { PORT: '0', API_KEYS, ...variables }, options);
  }

  async listening() {
    this.url = (await this.prints(/"url":"([^"]+)"/))[1]!;
    return this;
  }

  async ready() {
    await this.listening();
    await eventually(async () => {
      const { status, text } = await this.request('/health/ready');
      if (status !== 200) throw new Error(`Not ready: ${text}\n${this.stdout}${this.stderr}`);
      return true;
    });
    return this;
  }

  async request(path: string, init: RequestInit = {}) {
    const response = await fetch(this.url + path, {
      ...init,
      headers: init.headers ?? { authorization: `Bearer ${SECRETS.admin}` },
    });
    const text = await response.text();
    const body: any = response.headers.get('content-type')?.includes('json') ? JSON.parse(text) : undefined;
    return { status: response.status, headers: response.headers, text, body };
  }

  /** The body of a 200. */
  async get(path: string) {
    const { status, text, body } = await this.request(path);
    if (status !== 200) throw new Error(`GET ${path} gave ${status}: ${text}`);
    return body ?? text;
  }

  /** The items of every page. */
  async list(path: string) {
    const items: any[] = [];
    for (let after = ''; ;) {
      const page = await this.get(`${path}${path.includes('?') ? '&' : '?'}limit=1000${after}`);
      items.push(...page.items);
      if (page.next === null) return items;
      after = `&after=${page.next}`;
    }
  }

  /** Strings and bytes are sent as they are, anything else as JSON. */
  post(path: string, body: unknown) {
    const raw = typeof body === 'string' || body instanceof Uint8Array;
    return this.request(path, { method: 'POST', body: raw ? (body as string) : JSON.stringify(body) });
  }

  balance(accountId: string, minSequence?: number) {
    const wait = minSequence === undefined ? '' : `?minSequence=${minSequence}&waitMs=30000`;
    return this.get(`/v1/accounts/${encodeURIComponent(accountId)}/balance${wait}`);
  }

  entries(accountId: string) {
    return this.list(`/v1/accounts/${encodeURIComponent(accountId)}/entries`);
  }

  /** The value of one series, such as `name{label="value"}`. */
  async metric(series: string) {
    const lines: string[] = (await this.get('/metrics')).split('\n');
    return Number(lines.find((line) => line.startsWith(`${series} `))?.slice(series.length));
  }
}
