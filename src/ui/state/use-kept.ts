import { useLayoutEffect, useState } from 'preact/hooks';
import { type Kept, onKeptChange } from './kept';

/** Like `useState`. The setter still works after the view has gone, so work that ends late is not lost. */
export function useKept<Value>(state: Kept<Value>): [Value, Kept<Value>['set']] {
  const [, setChanges] = useState(0);
  useLayoutEffect(() => {
    const redraw = (): void => setChanges((count) => count + 1);
    const stop = onKeptChange(redraw);
    addEventListener('storage', redraw); // a change by another tab
    return () => {
      stop();
      removeEventListener('storage', redraw);
    };
  }, []);
  return [state.get(), state.set];
}
