/** What the page remembers over a reload: the run on show, which runs were training, the editor's text and the theme. */

const SHOWN = 'rehearse/v1/shown';
const SOURCE = 'rehearse/v1/environment';
const THEME = 'rehearse/v1/theme';
const trainingKey = (id: string): string => `rehearse/v1/training/${id}`;

/** A browser may refuse storage. Then there are no saved runs to remember either. */
function ifAllowed<Result>(use: () => Result): Result | undefined {
  try {
    return use();
  } catch {
    return undefined;
  }
}

/** This tab's own value; in a new tab, the last that any tab kept. */
function recall(key: string): string | undefined {
  return ifAllowed(() => sessionStorage.getItem(key) ?? localStorage.getItem(key) ?? undefined);
}

/** Returns whether the browser took it. */
function keep(key: string, value: string): boolean {
  const kept = ifAllowed(() => {
    for (const storage of [sessionStorage, localStorage]) storage.setItem(key, value);
    return true;
  });
  return kept ?? false;
}

/** An empty id stands for the first screen. */
export const rememberShown = (id: string): boolean => keep(SHOWN, id);
export const lastShown = (): string | undefined => recall(SHOWN);

export const keepText = (text: string): boolean => keep(SOURCE, text);
export const keptText = (): string | undefined => recall(SOURCE);

/** True from Train or Resume until the run stops, fails or finishes. A page that goes away leaves it true. */
export function isMarkedTraining(id: string): boolean {
  return ifAllowed(() => localStorage.getItem(trainingKey(id)) !== null) ?? false;
}

export function markTraining(id: string, training: boolean): void {
  ifAllowed(() => (training ? localStorage.setItem(trainingKey(id), '') : localStorage.removeItem(trainingKey(id))));
}

export function chosenTheme(): string | undefined {
  return ifAllowed(() => localStorage.getItem(THEME) ?? undefined);
}

export function rememberTheme(theme: string): void {
  ifAllowed(() => localStorage.setItem(THEME, theme));
}
