import type { JSX } from 'preact';
import { queryIn } from '../../envs/sql/turns';
import { Notice } from '../notice';
import { useAnswer } from '../state/use-answer';
import type { StageConnection } from '../workers/workers';
import { Suggestions } from './help';

interface Props {
  stage: StageConnection;
  task: string;
  /** Puts a query in the editor. */
  onUse(query: string): void;
}

/** The help of the `sql` job. It is open from the start, since nobody can write a query without the schema. */
export function QueryHelp({ stage, task, onUse }: Props): JSX.Element {
  const { value: about, error } = useAnswer(task, (id) => stage.call((remote) => remote.describe(id)));
  const [gold] = about?.solution.flatMap((turn) => queryIn(turn) ?? []) ?? [];
  return (
    <aside class="card stack" aria-label="Help">
      <p class="hint">
        Run queries until the rows answer the question, then finish. You pass if the last query that ran gives the same
        rows as the gold query.
      </p>
      <details open>
        <summary>What the agent is told</summary>
        {about?.briefing
          .flatMap((text) => text.split(/\n+/))
          .map((line, index) => (
            <p key={index} class="briefing">
              {line.startsWith('CREATE TABLE') ? <code>{line}</code> : line}
            </p>
          ))}
      </details>
      {gold !== undefined && (
        <details>
          <summary>The gold query</summary>
          <Suggestions turns={[gold]} onUse={onUse} />
        </details>
      )}
      {error && <Notice kind="error">{error}</Notice>}
    </aside>
  );
}
