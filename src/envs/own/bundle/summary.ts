import { readBundle } from './stored';

const SHOWN = 12;

function listed(names: string[]): string {
  const more = names.length > SHOWN ? ` and ${names.length - SHOWN} more` : '';
  return names.slice(0, SHOWN).join(', ') + more;
}

/** Says what a bundle took from the user's folder, so that nothing of hers is in it unseen. JSON is never left out. */
export function summaryOf(bundle: string): string {
  const [entry, ...files] = readBundle(bundle)?.files ?? [];
  const packageOf = (file: string): string | undefined => /(?:^|.*\/)node_modules\/((@[^/]*\/)?[^/]*)/.exec(file)?.[1];
  const own = files.filter(({ file }) => packageOf(file) === undefined);
  const [code, data] = [own.filter(({ text }) => text !== undefined), own.filter(({ text }) => text === undefined)];
  const packages = [...new Set(files.flatMap(({ file }) => packageOf(file) ?? []))];
  const parts = [
    listed(code.map(({ file }) => file)),
    data.map(({ file }) => file).join(', '),
    packages.length > 0 && `the package${packages.length > 1 ? 's' : ''} ${listed(packages)}`,
  ];
  return `${entry.file} is bundled with ${parts.filter(Boolean).join('; ') || 'nothing else'}.`;
}
