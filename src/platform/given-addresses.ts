/**
 * A saved run may be someone else's, so an address that it holds is no leave for its code to send anything there.
 * A cache therefore remembers which addresses the user gave for which code.
 */
import type { RunConfig } from '../core/config';
import { InputError } from '../core/errors';
import { objectIn } from '../core/json';
import type { AddressSetting } from '../run/platform';
import { contentsOf } from '../settings/fingerprints';
import { type FileCache, readJsonEntry, writeJsonEntry } from '../store/file-cache';

export interface GivenAddresses {
  /** `given` are the layers of settings that the user gave just now, and `config` is what they made. */
  rememberAddresses(config: RunConfig, given: readonly unknown[]): Promise<void>;
  checkAddressGiven(config: RunConfig, group: AddressSetting): Promise<void>;
}

const keyOf = (config: RunConfig): string[] => ['addresses', contentsOf(config).environment ?? ''];

/** `where` says whose the cache is, as in "on this machine". */
export function givenAddresses(openCache: () => FileCache, where: string): GivenAddresses {
  // A cache that cannot be written must not keep this process from going on.
  const givenNow = new Set<string>();

  async function givenBefore(config: RunConfig): Promise<string[]> {
    const entry = await readJsonEntry(openCache(), keyOf(config));
    return Array.isArray(entry) ? entry : [];
  }

  return {
    async rememberAddresses(config, given) {
      if (config.env.source === undefined) return;
      const addresses = (['env', 'endpoint'] as const)
        .flatMap((group) => given.map((layer) => objectIn(objectIn(layer)[group]).url))
        .filter((url) => typeof url === 'string');
      if (addresses.length === 0) return;
      for (const address of addresses) givenNow.add(`${keyOf(config)} ${address}`);
      const all = [...new Set([...(await givenBefore(config)), ...addresses])];
      await writeJsonEntry(openCache(), keyOf(config), all).catch(() => {});
    },

    async checkAddressGiven(config, group) {
      const { url } = config[group];
      if (url === undefined || givenNow.has(`${keyOf(config)} ${url}`) || (await givenBefore(config)).includes(url))
        return;
      throw new InputError(
        `This run’s environment would contact ${url}, which you have not given it ${where}. To allow that, give the setting ${group}.url with that address again.`,
      );
    },
  };
}
