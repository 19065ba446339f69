/** Keeps dist/node up to date with the source. */
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { CHECKOUT, runStep } from './checkout.js';

const OUT = join(CHECKOUT, 'dist/node');
const STAGING = join(CHECKOUT, 'dist/.node-staging');
const RECORD = join(CHECKOUT, 'dist/.node-build.json');
const DAY_MS = 24 * 60 * 60_000;

/** @typedef {{ inputs: string, files: string[], time: number }} BuildRecord */

/** @returns {Promise<void>} */
export async function buildNodeProgramIfStale() {
  const inputs = hashInputs();
  const last = readRecord();
  if (last?.inputs === inputs && last.files.every((file) => existsSync(join(OUT, file)))) return;
  const vite = join(CHECKOUT, 'node_modules/vite/bin/vite.js');
  const args = [vite, 'build', '--config', 'vite.node.config.ts', '--outDir', STAGING, '--logLevel', 'warn'];
  await runStep('The build of the Node program', process.execPath, args);
  rmSync(RECORD, { force: true });
  const files = moveIntoPlace();
  // A run in progress may still load chunks of the build that it started with, so those go a good while later.
  if (last) removeOlderThan(last.time - DAY_MS);
  writeFileSync(RECORD, JSON.stringify({ inputs, files, time: Date.now() }));
}

/** @returns {string} */
function hashInputs() {
  const sources = readdirSync(join(CHECKOUT, 'src'), { recursive: true }).map((file) => `src/${file}`);
  const hash = createHash('sha256');
  const tooling = ['package.json', 'package-lock.json', 'tsconfig.json', 'vite.node.config.ts', 'scripts/env-types.ts'];
  for (const file of [...tooling, ...sources.sort()]) {
    const path = join(CHECKOUT, file);
    if (statSync(path, { throwIfNoEntry: false })?.isFile()) hash.update(`\0${file}\0`).update(readFileSync(path));
  }
  return hash.digest('hex');
}

/** @returns {BuildRecord | undefined} */
function readRecord() {
  try {
    return JSON.parse(readFileSync(RECORD, 'utf8'));
  } catch {
    return undefined;
  }
}

/**
 * Chunks go before the entries that import them, so a program that starts meanwhile finds every file whole.
 * @returns {string[]}
 */
function moveIntoPlace() {
  const all = readdirSync(STAGING);
  const chunks = all.filter((file) => file.startsWith('chunk-'));
  const files = [...new Set([...chunks, ...all])];
  mkdirSync(OUT, { recursive: true });
  for (const file of files) renameSync(join(STAGING, file), join(OUT, file));
  rmSync(STAGING, { recursive: true });
  return files;
}

/**
 * @param {number} time
 * @returns {void}
 */
function removeOlderThan(time) {
  for (const file of readdirSync(OUT)) {
    if (statSync(join(OUT, file)).mtimeMs < time) rmSync(join(OUT, file), { recursive: true });
  }
}
