import { useEffect, useRef, useState } from 'preact/hooks';
import { messageOf } from '../../core/errors';

interface Work {
  busy: boolean;
  error?: string;
  start(work: (signal: AbortSignal) => Promise<void>): Promise<void>;
}

/** A dialog's work. It is stopped when the dialog closes, or when other work starts. */
export function useWork(): Work {
  const current = useRef<AbortController | undefined>(undefined);
  const [state, setState] = useState<Omit<Work, 'start'>>({ busy: false });
  useEffect(() => () => current.current?.abort(), []);
  async function start(work: (signal: AbortSignal) => Promise<void>): Promise<void> {
    current.current?.abort();
    current.current = new AbortController();
    const { signal } = current.current;
    setState({ busy: true });
    const error = await work(signal).then(() => undefined, messageOf);
    if (!signal.aborted) setState({ busy: false, error });
  }
  return { ...state, start };
}
