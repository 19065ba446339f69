/**
 * Every worker of `rehearse/browser`, told apart by name. It is built into one file with the WebAssembly inside,
 * so an app's bundler has no other script to get right.
 */
const ROLES: Record<string, () => Promise<unknown>> = {
  rehearse: () => import('./browser-home'),
  simulator: () => import('../platform/browser/simulator-worker'),
  simd: () => import('../platform/browser/simd-worker'),
};

// The build inlines these imports, so each has its listener before the first message is delivered.
ROLES[self.name]().catch(reportError);

export {};
