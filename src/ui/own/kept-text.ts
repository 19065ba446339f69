/** What the user typed into the editor outlasts a reload, and the tab. */
const KEY = 'rehearse/v1/environment';

export function keptText(): string | undefined {
  try {
    return sessionStorage.getItem(KEY) ?? localStorage.getItem(KEY) ?? undefined;
  } catch {
    return undefined;
  }
}

/** Returns whether the browser took it. */
export function keepText(text: string): boolean {
  try {
    sessionStorage.setItem(KEY, text);
    localStorage.setItem(KEY, text);
    return true;
  } catch {
    return false;
  }
}
