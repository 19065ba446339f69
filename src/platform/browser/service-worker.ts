/**
 * Keeps the built site for use offline, and serves it with the headers of isolation and of the content policy, which a
 * static host may not send. It imports nothing: the build puts `SITE` before it and writes it beside the page.
 */
declare const SITE: { version: string; files: string[]; onDemand: string[]; headers: Record<string, string> };

interface WorkerEvent extends Event {
  request: Request;
  waitUntil(work: Promise<unknown>): void;
  respondWith(response: Promise<Response>): void;
}

const worker = self as unknown as {
  registration: { scope: string };
  clients: { claim(): Promise<void> };
  addEventListener(type: string, listener: (event: WorkerEvent) => void): void;
};

const { scope } = worker.registration;
/** Other copies of the site may share this origin. */
const CACHE_PREFIX = `rehearse/site ${scope} `;
const CACHE = CACHE_PREFIX + SITE.version;
const addressesOf = (files: string[]): Set<string> => new Set(files.map((file) => new URL(file, scope).href));
const [ADDRESSES, ON_DEMAND] = [addressesOf(SITE.files), addressesOf(SITE.onDemand)];

async function keep(): Promise<void> {
  // Scripts have their hash in their names. The rest may be stale in the browser's own cache.
  const requests = [...ADDRESSES].map(
    (address) => new Request(address, { cache: address.startsWith(`${scope}assets/`) ? 'default' : 'reload' }),
  );
  await (await caches.open(CACHE)).addAll(requests);
}

/** A new version takes over only when no tab has the old one open, so a run never loses its scripts. */
async function takeOver(): Promise<void> {
  for (const name of await caches.keys())
    if (name.startsWith(CACHE_PREFIX) && name !== CACHE) await caches.delete(name);
  await worker.clients.claim();
}

async function fetchAndKeep(address: string): Promise<Response> {
  const response = await fetch(address);
  // A captive portal, or a host that lacks the file, may answer with a page.
  if (ON_DEMAND.has(address) && response.ok && !response.headers.get('Content-Type')?.startsWith('text/html')) {
    const cache = await caches.open(CACHE);
    await cache.put(address, response.clone()).catch(() => {}); // with no room, it is fetched again next time
  }
  return response;
}

async function serve(address: string): Promise<Response> {
  const response =
    (await caches.match(address, { cacheName: CACHE, ignoreVary: true })) ?? (await fetchAndKeep(address));
  const headers = new Headers(response.headers);
  for (const [name, value] of Object.entries(SITE.headers)) headers.set(name, value);
  return new Response(response.body, { status: response.status, headers });
}

worker.addEventListener('install', (event) => event.waitUntil(keep()));
worker.addEventListener('activate', (event) => event.waitUntil(takeOver()));
worker.addEventListener('fetch', (event) => {
  const { origin, pathname } = new URL(event.request.url);
  const address = origin + pathname.replace(/\/$/, '/index.html');
  if (event.request.method === 'GET' && (ADDRESSES.has(address) || ON_DEMAND.has(address)))
    event.respondWith(serve(address));
});
