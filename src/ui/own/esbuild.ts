/** The bundler as WebAssembly, in a worker of its own. This file is loaded only for an environment that has imports. */
import type { build as native } from 'esbuild';
import wasmURL from 'esbuild-wasm/esbuild.wasm?url';
import { build, initialize } from 'esbuild-wasm/esm/browser.js';
import { InputError, messageOf } from '../../core/errors';

let starting: Promise<void> | undefined;

export async function startEsbuild(): Promise<typeof native> {
  starting ??= initialize({ wasmURL }).catch((error) => {
    starting = undefined;
    throw new InputError(`The bundler could not be loaded (${messageOf(error)}). Check the connection, and try again.`);
  });
  await starting;
  return build;
}
