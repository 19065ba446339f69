import type { JSX } from 'preact';
import { useLayoutEffect } from 'preact/hooks';
import { keptText } from './state/kept';
import { useKept } from './state/use-kept';

/** The system's theme holds until the user picks one. */
export function ThemeSwitch(): JSX.Element {
  const [theme, setTheme] = useKept(keptText('theme', 'browser'));
  useLayoutEffect(() => {
    if (theme) document.documentElement.dataset.theme = theme;
  }, [theme]);
  const toggle = (): void => {
    const dark = theme ? theme === 'dark' : matchMedia('(prefers-color-scheme: dark)').matches;
    setTheme(dark ? 'light' : 'dark');
  };
  return (
    <button type="button" class="quiet" aria-label="Switch between light and dark" onClick={toggle}>
      <svg viewBox="0 0 20 20" width="18" height="18" aria-hidden="true">
        <circle cx="10" cy="10" r="8" fill="none" stroke="currentColor" stroke-width="1.6" />
        <path d="M10 2a8 8 0 0 1 0 16z" fill="currentColor" />
      </svg>
    </button>
  );
}
