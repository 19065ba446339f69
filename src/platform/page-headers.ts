/** The headers that the page is served with. It imports nothing, because the build reads it too. */

/** Shared memory, and so the threads of `simd`, exist only on a page served with these. */
export const ISOLATION_HEADERS = {
  'Cross-Origin-Opener-Policy': 'same-origin',
  'Cross-Origin-Embedder-Policy': 'require-corp',
};

/** Only the site's own scripts, and the workers that they start, may run. Connections are open, since users name their own servers. */
export const CONTENT_POLICY = [
  "default-src 'none'",
  "script-src 'self' 'wasm-unsafe-eval'",
  // jax-js, a peer in the Speed view, starts its threads from a blob. Such a worker inherits this policy.
  "worker-src 'self' blob:",
  "style-src 'self'",
  "img-src 'self'",
  'connect-src http: https: ws: wss:',
  "base-uri 'none'",
  "form-action 'none'",
].join('; ');

/** For the built site. A worker takes its policy from its own script's header, and not from the page. */
export const SITE_HEADERS = { ...ISOLATION_HEADERS, 'Content-Security-Policy': CONTENT_POLICY };
