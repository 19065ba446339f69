/** What the page remembers over a reload: the run that it showed, which runs were training, and the theme. */

const SHOWN = 'rehearse/v1/shown';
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

/** This tab's own; in a new tab, the last that any tab showed. */
export function lastShown(): string | undefined {
  return ifAllowed(() => sessionStorage.getItem(SHOWN) ?? localStorage.getItem(SHOWN) ?? undefined);
}

/** An empty id stands for the first screen. */
export function rememberShown(id: string): void {
  ifAllowed(() => {
    sessionStorage.setItem(SHOWN, id);
    localStorage.setItem(SHOWN, id);
  });
}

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
