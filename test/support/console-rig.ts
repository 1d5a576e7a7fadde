import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { type Browser, type BrowserContextOptions, chromium, type Page } from 'playwright-core';
import { createTopics, LOCAL_TOPIC_SHAPE } from '../../src/platform/kafka/topics.js';
import { findProgram } from '../../src/platform/local-stack/programs.js';
import type { Instance } from './instance.js';
import { TestLedger } from './test-ledger.js';
import { eventually } from './wait.js';

const TOKEN = 'webhook-token-for-the-tests-only';
const SOURCES = `sources:
  acme:
    scheme: token
    secretsEnv: ACME_TOKENS
    key: "{/id}"
    events:
      - when: { /type: paid }
        type: credit
        accountId: "{/customer}"
        eventId: "payment:{/id}"
        amountMinor: "{/amount}"
        currency: BRL
`;

/** A service with every role, and a real Chromium to look at it. */
export class ConsoleRig {
  /** Script errors, policy violations and requests to another origin, from all tabs. */
  readonly mishaps: string[] = [];

  private constructor(
    readonly ledger: TestLedger,
    readonly api: Instance,
    private readonly browser: Browser,
    private readonly folder: string,
  ) {}

  static async start() {
    const executablePath = await findProgram('chromium');
    if (!executablePath) throw new Error('The console tests need chromium on PATH (apt install chromium).');
    const ledger = await TestLedger.create();
    const folder = mkdtempSync(join(tmpdir(), 'console-'));
    writeFileSync(join(folder, 'sources.yaml'), SOURCES);
    const topics = {
      WEBHOOK_DELIVERIES_TOPIC: `${ledger.name}.deliveries`,
      RISK_EVENTS_TOPIC: `${ledger.name}.risk`,
      RISK_DECISIONS_TOPIC: `${ledger.name}.decisions`,
    };
    await createTopics(ledger.admin, Object.values(topics), LOCAL_TOPIC_SHAPE);
    try {
      const api = await ledger.start({
        ...topics,
        ROLES: 'api,ledger,webhook-receiver,webhook-store,risk',
        WEBHOOK_SOURCES_FILE: join(folder, 'sources.yaml'),
        WEBHOOK_GROUP_ID: `${ledger.name}.webhooks`,
        RISK_GROUP_ID: `${ledger.name}.risk`,
        ACME_TOKENS: TOKEN,
      });
      return new ConsoleRig(ledger, api, await chromium.launch({ executablePath }), folder);
    } catch (error) {
      await ledger.close();
      throw error;
    }
  }

  /** Publishes account events, and waits until they have been read. */
  async feed(events: object[]) {
    await this.ledger.publish(events);
    const ends = await this.ledger.admin.fetchTopicOffsets(this.ledger.topic);
    await eventually(async () => {
      const { partitions } = await this.api.get('/v1/status');
      return partitions.every(
        ({ partition, nextOffset }: any) =>
          +nextOffset >= +ends.find((end) => end.partition === partition)!.high,
      );
    });
  }

  deliver(content: object) {
    const headers = { 'asaas-access-token': TOKEN };
    return this.api.request('/webhooks/acme', { method: 'POST', headers, body: JSON.stringify(content) });
  }

  /** Opens a tab of its own, and signs in by keyboard. */
  async signIn(secret: string, options: BrowserContextOptions = {}) {
    const page = await this.browser.newPage(options);
    page.setDefaultTimeout(20_000);
    page.on('pageerror', (error) => this.mishaps.push(error.message));
    page.on('console', (message) => {
      if (/Content.Security.Policy/i.test(message.text())) this.mishaps.push(message.text());
    });
    page.on('request', (request) => {
      if (new URL(request.url()).origin !== this.api.url) this.mishaps.push(request.url());
    });
    await page.goto(this.api.url);
    await page.locator('input:focus').waitFor();
    await page.keyboard.type(secret);
    await page.keyboard.press('Enter');
    return page;
  }

  async closeTabs() {
    await Promise.all(this.browser.contexts().map((context) => context.close()));
  }

  async close() {
    await Promise.all([this.browser.close(), this.ledger.close()]);
    rmSync(this.folder, { recursive: true });
  }
}

export function visit(page: Page, route: string) {
  return page.goto(new URL(`#/${route}`, page.url()).href);
}

/** Waits until the view shows each text. */
export async function shows(page: Page, ...texts: (string | RegExp)[]) {
  for (const text of texts)
    await page.locator('main').getByText(text).filter({ visible: true }).first().waitFor();
}

/** Reaches a link or button with the Tab key alone, and presses Enter. */
export async function pressByKeyboard(page: Page, text: string) {
  for (let presses = 0; presses < 60; presses++) {
    await page.keyboard.press('Tab');
    if ((await page.evaluate('document.activeElement.textContent')) === text)
      return page.keyboard.press('Enter');
  }
  throw new Error(`The Tab key does not reach "${text}".`);
}
