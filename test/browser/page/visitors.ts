/** The production build and a browser, by default with no WebGPU adapter, for the tests of one file. */
import type { Browser, BrowserContextOptions, Page } from 'playwright-core';
import { afterAll, afterEach, beforeAll, expect, inject, onTestFinished } from 'vitest';
import { launchChromium } from '../../support/browser';
import { type MockHub, startMockHub } from '../../support/mock-hub';
import { PageDriver } from './driver';
import { hubModels } from './inputs';
import { type Site, siteWithHub } from './site';

export class Visitors {
  hub!: MockHub;
  site!: Site;
  /** Errors that no page caught, and breaches of the content policy. Any left at the end of a test fail it. */
  readonly uncaught: string[] = [];
  private browser!: Browser;

  constructor(webgpu = false) {
    beforeAll(async () => {
      this.hub = await startMockHub(hubModels());
      this.site = await siteWithHub(inject('sharedSite'), this.hub.endpoint);
      this.browser = await launchChromium(webgpu);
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
    page.on(
      'console',
      (message) => /Content Security Policy/.test(message.text()) && this.uncaught.push(message.text()),
    );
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
