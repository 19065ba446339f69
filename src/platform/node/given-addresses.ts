/**
 * A run folder may be someone else's, so an address that it holds is no leave for its code to send anything there.
 * This machine therefore remembers which addresses its user gave for which code.
 */
import type { RunConfig } from '../../core/config';
import { InputError } from '../../core/errors';
import { objectIn } from '../../core/json';
import type { AddressSetting } from '../../run/platform';
import { contentsOf } from '../../settings/fingerprints';
import { jsonEntries } from '../../store/file-cache';
import { folderCache } from '../../store/node/folder-cache';

/** A cache that cannot be written must not keep this process from going on. */
const givenNow = new Set<string>();

const keyOf = (config: RunConfig): string[] => ['addresses', contentsOf(config).environment ?? ''];

async function givenBefore(config: RunConfig): Promise<string[]> {
  const entry = await jsonEntries(folderCache()).read(keyOf(config));
  return Array.isArray(entry) ? entry : [];
}

/** `given` are the layers of settings that the user gave just now, and `config` is what they made. */
export async function rememberAddresses(config: RunConfig, given: readonly unknown[]): Promise<void> {
  if (config.env.source === undefined) return;
  const addresses = (['env', 'endpoint'] as const)
    .flatMap((group) => given.map((layer) => objectIn(objectIn(layer)[group]).url))
    .filter((url) => typeof url === 'string');
  if (addresses.length === 0) return;
  for (const address of addresses) givenNow.add(`${keyOf(config)} ${address}`);
  const all = [...new Set([...(await givenBefore(config)), ...addresses])];
  await jsonEntries(folderCache())
    .write(keyOf(config), all)
    .catch(() => {});
}

export async function checkAddressGiven(config: RunConfig, group: AddressSetting): Promise<void> {
  const { url } = config[group];
  if (url === undefined || givenNow.has(`${keyOf(config)} ${url}`) || (await givenBefore(config)).includes(url)) return;
  throw new InputError(
    `This run’s environment would contact ${url}, which you have not given it on this machine. To allow that, give the setting ${group}.url with that address again.`,
  );
}
