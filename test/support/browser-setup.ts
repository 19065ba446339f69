import { findOrInstallChromium } from './chromium';

/** Runs once before the browser tests, so that a slow install counts against no test's time-out. */
export function setup(): void {
  findOrInstallChromium();
}
