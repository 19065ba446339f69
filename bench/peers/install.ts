/** Puts the large peers and their model in dist/bench, the first time that a row needs them. */
import { execFileSync } from 'node:child_process';
import { createReadStream, existsSync, mkdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { Plugin } from 'vite';
import { contentTypeOf } from '../../src/cli/page-server';
import type { Row } from '../../src/speed/rows';
import { PYTHON } from '../../test/interop/python';
import setUpPython from '../../test/interop/set-up';
import { CHECKOUT } from '../../test/support/server';
import { TRANSFORMERS_JS, TRL } from '../rows';

const FOLDER = join(CHECKOUT, 'dist/bench');
export const MODEL = join(FOLDER, 'smollm2');

/** Standard output is for the figures. */
function run(command: string, ...args: string[]): void {
  execFileSync(command, args, { cwd: CHECKOUT, stdio: ['ignore', 2, 2] });
}

export function installFor(rows: readonly Row[]): void {
  const peers = rows.map(({ peer }) => peer);
  const works = rows.flatMap(({ cases }) => cases.map(({ work }) => work.kind));
  if (!works.some((kind) => ['scripted-step', 'decoding', 'one-row'].includes(kind))) return;
  mkdirSync(FOLDER, { recursive: true });
  setUpPython();
  if (!existsSync(join(MODEL, 'model.safetensors'))) run(PYTHON, 'bench/peers/model.py', 'download', MODEL);
  if (peers.includes(TRL) && !existsSync(`${MODEL}-short`)) run(PYTHON, 'bench/peers/model.py', 'shorten', MODEL);
  if (!peers.includes(TRANSFORMERS_JS)) return;
  if (!existsSync(join(FOLDER, 'node_modules/@huggingface/transformers')))
    run(
      'npm',
      'install',
      '--prefix',
      FOLDER,
      '--ignore-scripts',
      '--no-audit',
      '--no-fund',
      '@huggingface/transformers@4.3.2',
    );
  if (!existsSync(join(MODEL, 'onnx/model_quantized.onnx'))) {
    run(PYTHON, '-m', 'pip', 'install', '-q', '-r', 'bench/peers/onnx-requirements.txt');
    run(PYTHON, 'bench/peers/model.py', 'export', MODEL);
  }
}

/** As they are: Vite would rewrite the scripts. */
export function servePeers(): Plugin {
  return {
    name: 'peers',
    configureServer(server): void {
      server.middlewares.use('/peers', (request, response) => {
        const path = join(FOLDER, new URL(request.url ?? '', 'http://localhost').pathname);
        const file = statSync(path, { throwIfNoEntry: false });
        if (!file?.isFile()) return void response.writeHead(404).end();
        const type = contentTypeOf(path);
        response.writeHead(200, { ...server.config.server.headers, 'Content-Type': type, 'Content-Length': file.size });
        createReadStream(path).pipe(response);
      });
    },
  };
}
