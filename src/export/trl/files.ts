/** The files of `folder/`, which every TRL export holds as they are. The build takes their text in. */
const FOLDER = './folder/';
const TEXTS = import.meta.glob<string>('./folder/**/*.{py,txt,yaml}', {
  query: '?raw',
  import: 'default',
  eager: true,
});

export const TRL_FILES = Object.entries(TEXTS).map(([path, text]) => ({ name: path.slice(FOLDER.length), text }));
