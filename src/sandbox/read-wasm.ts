/** The bytes of a package's WebAssembly. `address` is where a bundler put the same file for the browser. */
export async function readWasm(specifier: string, address: () => URL): Promise<Uint8Array> {
  // Not imports, which a bundler would try to follow for the browser.
  const node = globalThis.process;
  if (node?.getBuiltinModule) {
    const { resolve } = node.getBuiltinModule('node:module').createRequire(import.meta.url);
    return node.getBuiltinModule('node:fs').promises.readFile(resolve(specifier));
  }
  const response = await fetch(address());
  if (!response.ok) throw new Error(`${specifier} did not load: ${response.url} answered ${response.status}`);
  return new Uint8Array(await response.arrayBuffer());
}
