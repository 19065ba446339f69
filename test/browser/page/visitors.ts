/** The production build and a browser with no WebGPU adapter, for the tests of one file. */
import type { Browser, BrowserContextOptions, Page } from 'playwright-core';
import { afterAll, afterEach, beforeAll, expect, onTestFinished } from 'vitest';
import { launchChromium } from '../../support/browser';
import { type MockHub, startMockHub } from '../../support/mock-hub';
import { PageDriver } from './driver';
import { hubModels } from './inputs';
import { buildSite, type Site } from './site';

export class Visitors {
  hub!: MockHub;
  site!: Site;
  /** Errors that no page caught. Any left at the end of a test fail it. */
  readonly uncaught: string[] = [];
  private browser!: Browser;

  constructor() {
    beforeAll(async () => {
      this.hub = await startMockHub(hubModels());
      this.site = await buildSite(this.hub.endpoint);
      this.browser = await launchChromium(false);
    });
    afterEach(() => {
      this.hub.clearFaults();
      expect(this.uncaught.splice(0)).toEqual([]);
    });
    afterAll(async () => {
      await this.browser?.close();
      await Promise.all([this.site?.close(), this.hub?.close()]);
    });
  }

  async drive(page: Page, address: string): Promise<PageDriver> {
    page.on('pageerror', (error) => this.uncaught.push(error.message));
    await page.goto(address);
    return new PageDriver(page);
  }

  /** With empty storage. */
  async newcomer(address = this.site.isolated, options: BrowserContextOptions = {}): Promise<PageDriver> {
    const context = await this.browser.newContext({ serviceWorkers: 'block', ...options });
    context.setDefaultTimeout(120_000);
    return this.drive(await context.newPage(), address);
  }

  /** The same, for one test. */
  async visit(address?: string, options?: BrowserContextOptions): Promise<PageDriver> {
    const user = await this.newcomer(address, options);
    onTestFinished(() => user.page.context().close());
    return user;
  }
}
