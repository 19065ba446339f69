/**
 * Runs the checkout's TypeScript in a real browser, for tests and benchmarks.
 *
 *     const browser = await openBrowser({ webgpu: true });
 *     const sum = await browser.call<number>('test/browser/pages/sums.ts', 'add', 1, 2);
 *     await browser.close();
 */
import { type Browser, type BrowserContext, chromium, type LaunchOptions, type Page } from 'playwright-core';
import { findOrInstallChromium } from './chromium';
import { QUICK_SHADERS } from './dawn-flags';
import { BLANK_PAGE, type ServerOptions, serveCheckout } from './server';

const TIMEOUT_MS = 180_000;

export interface BrowserOptions extends ServerOptions {
  /** With it there is an adapter, in software if the machine has no GPU. Without it there is none. */
  webgpu: boolean;
  /** Compiles shaders with `QUICK_SHADERS`, and so not quite as a user's browser does. */
  quickShaders?: boolean;
  /** Hears each line of `logs` as it comes. */
  onLog?: (line: string) => void;
}

export interface BrowserSession {
  /** Starts on an empty document. `page.goto('/')` opens the product. */
  page: Page;
  /** The server's origin, with no slash at the end. */
  url: string;
  /** Console output and uncaught errors of the page and its workers, and requests that failed. */
  logs: string[];
  /**
   * Calls, in the page, an export of the module at a path in the checkout. Arguments and result are plain data;
   * NaN and typed arrays survive. An error keeps its name, and its message gains what the page logged meanwhile.
   */
  call<Result = unknown>(module: string, name: string, ...args: unknown[]): Promise<Result>;
  close(): Promise<void>;
}

/** A new server and a new browser with empty storage. */
export async function openBrowser(options: BrowserOptions): Promise<BrowserSession> {
  const server = await serveCheckout(options);
  let browser: Browser | undefined;
  const close = async (): Promise<void> => {
    await browser?.close();
    await server.close();
  };
  try {
    browser = await launchChromium(options.webgpu, options.quickShaders ? [`--${QUICK_SHADERS}`] : []);
    const context = await browser.newContext({ baseURL: server.url });
    context.setDefaultTimeout(TIMEOUT_MS);
    const page = await context.newPage();
    const logs = collectLogs(page, options.onLog);
    await page.goto(BLANK_PAGE);
    return {
      page,
      url: server.url,
      logs,
      close,
      call: (module, name, ...args) => call(page, logs, module, name, args),
    };
  } catch (error) {
    await close();
    throw error;
  }
}

function launchOptions(webgpu: boolean, flags: string[] = []): LaunchOptions {
  return {
    executablePath: findOrInstallChromium(),
    // Playwright's own flags already turn off updates and other traffic in the background.
    args: ['--disable-quic', webgpu ? '--enable-unsafe-webgpu' : '--disable-gpu', ...flags],
    timeout: TIMEOUT_MS,
  };
}

export function launchChromium(webgpu: boolean, flags?: string[]): Promise<Browser> {
  return chromium.launch(launchOptions(webgpu, flags));
}

/** Its storage is on disk, in `folder`. Any other context keeps it in memory, where a real model may not fit. */
export function launchWithProfile(folder: string, webgpu: boolean): Promise<BrowserContext> {
  return chromium.launchPersistentContext(folder, launchOptions(webgpu));
}

function collectLogs(page: Page, onLog?: (line: string) => void): string[] {
  const logs: string[] = [];
  const log = (line: string): void => {
    logs.push(line);
    onLog?.(line);
  };
  page.on('console', (message) => log(`[${message.type()}] ${message.text()}`));
  page.on('pageerror', (error) => log(`[uncaught] ${error.stack || error.message}`));
  page.on('response', (response) => {
    if (response.status() >= 400) log(`[http ${response.status()}] ${response.url()}`);
  });
  return logs;
}

async function call<Result>(
  page: Page,
  logs: string[],
  module: string,
  name: string,
  args: unknown[],
): Promise<Result> {
  const firstLog = logs.length;
  const outcome = await callInPage(page, module, name, args).catch((error: Error) => ({ error }));
  if (!('error' in outcome)) return outcome.result as Result;
  const output = logs.length > firstLog ? `\n\nThe page logged:\n${logs.slice(firstLog).join('\n')}` : '';
  const error = new Error(outcome.error.message + output, { cause: outcome.error });
  error.name = outcome.error.name;
  throw error;
}

async function callInPage(
  page: Page,
  module: string,
  name: string,
  args: unknown[],
): Promise<{ result: unknown } | { error: Error }> {
  // As text, because Vite would rewrite an `import()` in this file for Node.
  const exports = await page.evaluateHandle<Record<string, unknown>>(
    `import(${JSON.stringify(module.replace(/^\/?/, '/'))})`,
  );
  return exports.evaluate(
    async (exports, { module, name, args }) => {
      try {
        const target = exports[name];
        if (typeof target !== 'function') throw new Error(`${module} exports no function named ${name}`);
        return { result: await target(...args) };
      } catch (error) {
        return { error: error instanceof Error ? error : new Error(String(error)) };
      }
    },
    { module, name, args },
  );
}
