import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { Notice } from '../notice';
import { useAnswer } from '../state/use-answer';
import type { StageConnection } from '../workers/workers';

interface Props {
  stage: StageConnection;
  task: string;
  /** Puts a turn in the editor. */
  onUse(turn: string): void;
}

export function Suggestions({ turns, onUse }: Pick<Props, 'onUse'> & { turns: readonly string[] }): JSX.Element {
  return (
    <ol class="turns">
      {turns.map((turn, index) => (
        <li key={index} class="action">
          <div class="speaker">
            <button type="button" class="link" onClick={() => onUse(turn)}>
              Use
            </button>
          </div>
          <p>{turn}</p>
        </li>
      ))}
    </ol>
  );
}

/** It waits for a click, since calls are written in the model's format, which may need a download. */
export function Help({ stage, task, onUse }: Props): JSX.Element {
  const [asked, setAsked] = useState(false);
  const { value: guide, error } = useAnswer(asked ? task : undefined, (id) => stage.call((remote) => remote.guide(id)));

  return (
    <aside class="card stack" aria-label="Help">
      <details onToggle={() => setAsked(true)}>
        <summary>How to use the tools</summary>
        {guide?.briefing.map((text) => (
          <p key={text} class="briefing">
            {text}
          </p>
        ))}
        {guide?.tools.map(({ name, description, call }) => (
          <div key={name}>
            <p class="briefing">
              <code>{name}</code> {description}
            </p>
            <Suggestions turns={[call]} onUse={onUse} />
          </div>
        ))}
      </details>
      <details onToggle={() => setAsked(true)}>
        <summary>A solution</summary>
        <Suggestions turns={guide?.solution ?? []} onUse={onUse} />
      </details>
      {error && <Notice kind="error">{error}</Notice>}
    </aside>
  );
}
