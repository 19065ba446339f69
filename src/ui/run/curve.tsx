import type { JSX } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import { counted } from '../format';
import { Chart, type CurveData } from './chart';

export function Curve({ run }: { run: CurveData }): JSX.Element {
  const container = useRef<HTMLDivElement>(null);
  const chart = useRef<Chart>(null);
  useEffect(() => {
    if (chart.current) chart.current.show(run);
    else if (container.current) chart.current = new Chart(container.current, run);
  }, [run.steps, run.evals, run.config]);
  useEffect(() => () => chart.current?.dispose(), []);

  const label = `Training reward over ${counted(run.steps.length, 'step')}, with ${counted(run.evals.length, 'evaluation')}`;
  return (
    <figure class="curve">
      <div ref={container} role="img" aria-label={label} />
      <figcaption class="hint">
        <span class="key reward">Training reward</span>
        <span class="key dev">Success on dev</span>
        <span class="key test">Success on test</span>
        <span>Bars are 95% intervals.</span>
      </figcaption>
    </figure>
  );
}
