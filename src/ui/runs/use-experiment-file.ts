import { useState } from 'preact/hooks';
import { messageOf } from '../../core/errors';
import type { Report } from '../../experiment/report';
import { kept } from '../state/kept';
import { useKept } from '../state/use-kept';

interface ExperimentFile {
  shown?: Report;
  error?: string;
  open(file: File | undefined): Promise<void>;
  close(): void;
}

/** A file that is refused leaves the one before it on show. */
export function useExperimentFile(): ExperimentFile {
  const [shown, setShown] = useKept(kept<Report | undefined>('runs/experiment', undefined));
  const [error, setError] = useState<string>();
  function show(report: Report | undefined): void {
    setShown(report);
    setError(undefined);
  }
  async function open(file: File | undefined): Promise<void> {
    if (!file) return;
    try {
      const { openResults } = await import('../../experiment/open');
      show(await openResults(file));
    } catch (cause) {
      setError(messageOf(cause));
    }
  }
  return { shown, error, open, close: () => show(undefined) };
}
