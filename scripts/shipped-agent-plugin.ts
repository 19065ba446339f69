/** Puts the trained adapter in the built site, at the path where the development server finds it in the checkout. */
import { readFile } from 'node:fs/promises';
import type { Plugin } from 'vite';
import { SHIPPED_AGENT } from '../src/platform/shipped-agent.ts';

export function shippedAgent(): Plugin {
  const { folder, files } = SHIPPED_AGENT;
  const place = new URL(`../${folder}/`, import.meta.url);
  return {
    name: 'rehearse-shipped-agent',
    apply: 'build',
    async generateBundle(): Promise<void> {
      for (const name of files)
        this.emitFile({ type: 'asset', fileName: `${folder}/${name}`, source: await readFile(new URL(name, place)) });
    },
  };
}
