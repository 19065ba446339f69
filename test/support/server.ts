/** Serves the checkout to a browser under test. */
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { createServer, type Plugin } from 'vite';
import pageConfig from '../../vite.config';

export const CHECKOUT = fileURLToPath(new URL('../..', import.meta.url));

/** An empty document on the server's origin. */
export const BLANK_PAGE = '/blank.html';

export interface ServerOptions {
  /** Cross-origin isolation, which threads need. On unless told. */
  isolated?: boolean;
  /** For routes of a test's own, such as a mock of the hub. */
  plugins?: Plugin[];
}

export interface CheckoutServer {
  /** The origin, with no slash at the end. A file's address is this and its path in the checkout. */
  url: string;
  close(): Promise<void>;
}

export async function serveCheckout({ isolated = true, plugins = [] }: ServerOptions = {}): Promise<CheckoutServer> {
  const headers = isolated ? pageConfig.server?.headers : {};
  // Servers that shared a cache would replace it under each other.
  const cacheDir = await mkdtemp(join(tmpdir(), 'rehearse-vite-'));
  const server = await createServer({
    ...pageConfig,
    configFile: false,
    root: CHECKOUT,
    cacheDir,
    logLevel: 'error',
    clearScreen: false,
    plugins: [pageConfig.plugins, blankPage(), plugins],
    server: { host: '127.0.0.1', port: 0, headers, hmr: false, watch: null, forwardConsole: false },
  });
  await server.listen();
  return {
    url: new URL(server.resolvedUrls?.local[0] ?? '').origin,
    async close(): Promise<void> {
      await server.close();
      await rm(cacheDir, { recursive: true, force: true, maxRetries: 3 });
    },
  };
}

function blankPage(): Plugin {
  return {
    name: 'blank-page',
    configureServer(server): void {
      server.middlewares.use(BLANK_PAGE, (_request, response) => {
        response.writeHead(200, { ...server.config.server.headers, 'Content-Type': 'text/html; charset=utf-8' });
        response.end('<!doctype html><title>Blank</title><link rel="icon" href="data:,">');
      });
    },
  };
}
