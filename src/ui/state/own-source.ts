/** The text of the user's own environment, and the texts that it replaced. */
import { kept, keptText } from './kept';

/** Older ones are dropped. */
const MOST_EARLIER = 10;

const [here, latest] = [keptText('environment', 'tab'), keptText('environment', 'browser')];

/** The folder whose file `entry` is in the editor. Its imports are looked for there. */
export interface OwnFolder {
  /** Of the browser's copy of what was read. Each choice of a folder gets a new one. */
  id: string;
  name: string;
  entry: string;
}

const [folderHere, latestFolder] = (['tab', 'browser'] as const).map((scope) =>
  kept<OwnFolder | undefined>('environment-folder', undefined, scope),
);

/** The newest first. */
export const earlierSources = kept<string[]>('earlier-environments', [], 'browser');

/** A new tab starts from the last text that any tab had. From then on, other tabs do not change its text. */
export function ownSource(): string | undefined {
  const inherited = here.get() === undefined ? latest.get() : undefined;
  if (inherited !== undefined) {
    here.set(inherited);
    folderHere.set(latestFolder.get());
  }
  return here.get();
}

/** The folder that this tab's text came from, if any. */
export const ownFolder = (): OwnFolder | undefined => (ownSource() === undefined ? undefined : folderHere.get());

/**
 * Makes `text` this tab's text, and returns whether the browser stored everything. Only an `edit` writes over the text
 * before it. Any other text that would be lost, such as another tab's, joins the earlier ones unless it is an example.
 */
export function keepSource(
  text: string,
  how: 'edit' | 'replace',
  examples: readonly string[],
  folder?: OwnFolder,
): boolean {
  const [before, earlier] = [ownSource(), earlierSources.get()];
  const displaced = [before, latest.get()].filter(
    (other): other is string =>
      !!other?.trim() && other !== text && !examples.includes(other) && (how === 'replace' || other !== before),
  );
  const others = how === 'replace' ? earlier.filter((other) => other !== text) : earlier;
  const shelved =
    (how === 'edit' && displaced.length === 0) ||
    earlierSources.set([...new Set([...displaced, ...others])].slice(0, MOST_EARLIER));
  const [isHere, isLatest] = [here.set(text), latest.set(text)];
  // A text that was not stored leaves an older one in its place, which must not be joined with this folder.
  folderHere.set(isHere ? folder : undefined);
  latestFolder.set(isLatest ? folder : undefined);
  return isHere && isLatest && shelved;
}
