import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { TestProject } from 'vitest/node';
import { findOrInstallChromium } from './chromium';

declare module 'vitest' {
  interface ProvidedContext {
    /** Where the page's tests keep the build that they share. */
    sharedSite: string;
  }
}

/** Runs once before the browser tests, so that a slow install counts against no test's time-out. */
export function setup(project: TestProject): () => void {
  findOrInstallChromium();
  const folder = mkdtempSync(join(tmpdir(), 'rehearse-shared-'));
  project.provide('sharedSite', join(folder, 'site'));
  return () => rmSync(folder, { recursive: true, force: true });
}
